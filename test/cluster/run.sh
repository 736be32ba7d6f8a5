#!/usr/bin/env bash
# Usage: run.sh [DIRECTORY...] -- COMMAND...
# Runs a command with the pinned tools and the shared Go settings: in each directory if some are
# given, and then in all of them even if it fails in one.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

directories=()
while [ "${1:?Usage: run.sh [DIRECTORY...] -- COMMAND...}" != -- ]; do
  directories+=("$1")
  shift
done
shift

use_go
[ ${#directories[@]} -gt 0 ] || exec "$@"

failed=
for directory in "${directories[@]}"; do
  echo "- $directory: $*"
  (cd "$directory" && "$@") || failed="$failed $directory"
done
[ -z "$failed" ] || die "'$*' failed in:$failed"
