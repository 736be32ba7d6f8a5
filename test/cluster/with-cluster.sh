#!/usr/bin/env bash
# Usage: with-cluster.sh COMMAND...
# Runs a command that brings the cluster up, and takes the cluster down afterwards, however the
# command ends, unless it was there before.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

save_logs() {
  enter_cluster
  rm -rf "$1"
  kind export logs "$1"
}

clean_up() {
  local status=$? logs=$FLOTILLA_CACHE/logs/cluster
  if [ $status -ne 0 ] && [ $status -lt 128 ] && has_nodes; then
    # In a subshell, so that the cluster goes even if this fails.
    (step save-logs "Saving the cluster's logs in $logs" save_logs "$logs") || true
  fi
  "$scripts/down.sh"
  exit $status
}

choose_engine
if ! has_nodes; then
  trap clean_up EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM
fi
"$@"
