#!/usr/bin/env bash
# Usage: up.sh [CONTROLLER...]
# Brings up the cluster with these controllers and an example of each. It skips whatever is already done.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# What the first run takes on 2 cores, apart from each controller's own share.
tools_seconds=60
libraries_seconds=200
cluster_seconds=45

# estimate CONTROLLER... sets how many seconds each phase is expected to take.
estimate() {
  local name
  building=5
  creating=5
  starting=0

  if [ ! -e "$FLOTILLA_CACHE/bin/kind" ]; then
    building=$((tools_seconds + libraries_seconds))
  fi
  if ! has_nodes; then
    creating=$cluster_seconds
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

up() {
  estimate "$@"

  begin_phase "Tools and images:" $building $((creating + starting))
  "$scripts/tools.sh" kubectl helm kind monitoring-crds
  "$scripts/images.sh" "$@"

  begin_phase "The cluster:" $creating $starting
  "$scripts/create.sh"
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
