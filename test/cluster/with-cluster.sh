#!/usr/bin/env bash
# Usage: with-cluster.sh COMMAND...
# Runs a command that brings the cluster up, and removes the cluster afterwards however the command ends.
# A cluster that was already running is left alone.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

save_logs() {
  enter_cluster
  rm -rf "$1"
  kind export logs "$1"
}

clean_up() {
  local status=$?
  local logs=$FLOTILLA_CACHE/logs/cluster

  # A status from 128 up means a signal, such as that of Ctrl-C.
  if [ $status -ne 0 ] && [ $status -lt 128 ] && has_nodes; then
    # The subshell makes sure that the cluster is removed even if this step fails.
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
