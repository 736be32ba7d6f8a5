#!/usr/bin/env bash
# Usage: [JOBS=n] run.sh [DIRECTORY...] -- COMMAND...
# Runs a command with the pinned tools and the shared Go settings. If directories are given, it runs the command
# in all of them, even if it fails in one. JOBS says in how many at a time.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

directories=()
while [ "${1:?Usage: run.sh [DIRECTORY...] -- COMMAND...}" != -- ]; do
  directories+=("$1")
  shift
done
shift

use_go
if [ ${#directories[@]} -eq 0 ]; then
  exec "$@"
fi

failures=$(mktemp)
trap 'rm -f "$failures"' EXIT

# The output of each run is held until it ends, so that those of parallel runs do not mix.
# shellcheck disable=SC2016 # The inner shell expands these.
run_in_directory='
  directory=$1
  failures=$2
  shift 2
  if ! output=$(cd "$directory" && "$@" 2>&1); then
    echo "$directory" >>"$failures"
  fi
  printf "%s\n" "- $directory: $*" ${output:+"$output"}
'
printf '%s\0' "${directories[@]}" | xargs -0 -P "${JOBS:-1}" -I {} bash -c "$run_in_directory" bash {} "$failures" "$@"

if [ -s "$failures" ]; then
  die "'$*' failed in: $(paste -s -d ' ' "$failures")"
fi
