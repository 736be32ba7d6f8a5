#!/usr/bin/env bash
# Usage: up.sh [CONTROLLER...]
# Brings up the cluster with these controllers and an example of each. It skips whatever is already done.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# What the first run takes on 2 cores, apart from each controller's own share.
tools_seconds=40
libraries_seconds=110
cluster_seconds=35

# estimate CONTROLLER... sets how many seconds each phase is expected to take.
estimate() {
  local name
  building=10
  starting=0

  if [ ! -e "$FLOTILLA_CACHE/bin/kind" ]; then
    building=$((tools_seconds + libraries_seconds))
  fi
  if ! has_nodes; then
    building=$((building + cluster_seconds))
  fi
  for name in $(with_needs "$@"); do
    describe_controller "$name"
    if [ ! -e "$FLOTILLA_CACHE/compiled/$name-controller" ]; then
      building=$((building + build_seconds))
    fi
    starting=$((starting + start_seconds))
  done
}

# begin_phase TITLE SECONDS LATER_SECONDS tells the steps that follow how long is left.
begin_phase() {
  FLOTILLA_PHASE_END=$(($(date +%s) + $2))
  export FLOTILLA_PHASE_END FLOTILLA_LATER_SECONDS=$3
  echo "$1"
}

start_cluster() {
  "$scripts/images.sh"
  "$scripts/tools.sh" kubectl helm kind monitoring-crds
  "$scripts/create.sh"
}

up() {
  estimate "$@"

  begin_phase "The cluster and the images:" $building $starting
  # The pipe carries nothing. It runs both at once, and unlike a background job, it ends at Ctrl-C.
  { start_cluster >&3 | "$scripts/images.sh" "$@"; } 3>&1
  if [ $# -eq 0 ]; then
    return 0
  fi

  begin_phase "The controllers and their examples:" $starting 0
  images_for "$@" | xargs "$scripts/load.sh"
  if [ -n "${FLOTILLA_STRICT:-}" ]; then
    with_needs "$@" | xargs "$scripts/policies.sh"
  fi
  with_needs "$@" | xargs "$scripts/install.sh"
  "$scripts/prove.sh" "$@"
}

check_controllers "$@"
use_go
require_engine
echo "Bringing up the cluster by the $FLOTILLA_ROUTE route. Logs are in $FLOTILLA_CACHE/logs."
with_lock cluster up "$@"

cat <<END
The cluster is up, after $SECONDS s. To go on:

    . .cluster/env       # kubectl, helm, kind and $engine now reach it
    kubectl get pods -A
    make down            # removes it
END
