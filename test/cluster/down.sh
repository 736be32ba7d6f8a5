#!/usr/bin/env bash
# Removes everything that up.sh started. Tools and images stay cached.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

down() {
  step remove "Removing the cluster" "$scripts/remove.sh"
  rm -rf "$state"
}

choose_route
with_lock cluster down
