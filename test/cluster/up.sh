#!/usr/bin/env bash
# Usage: up.sh [CONTROLLER...]
# Brings up the cluster with these controllers and an example of each. It skips whatever is already done.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

up() {
  "$scripts/tools.sh" kubectl helm kind monitoring-crds
  "$scripts/images.sh" "$@"
  "$scripts/create.sh"
  if [ $# -eq 0 ]; then
    return 0
  fi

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
