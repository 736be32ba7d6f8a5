#!/usr/bin/env bash
# Usage: check-unchanged.sh COMMAND...
# Fails if the command adds, changes or removes a file that Git does not ignore. It compares the
# working tree before and after, so edits that are not committed yet do not count.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# snapshot prints a hash of the working tree. It uses an index of its own, so that what the user has staged stays.
snapshot() (
  export GIT_INDEX_FILE=$scratch/index
  git -C "$root" add --all || exit
  git -C "$root" write-tree
)

before=$(snapshot)
"$@"
after=$(snapshot)

if [ "$before" != "$after" ]; then
  git -C "$root" --no-pager diff --stat "$before" "$after" >&2
  die "These files were stale and have been regenerated: commit them."
fi
