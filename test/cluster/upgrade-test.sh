#!/usr/bin/env bash
# Usage: upgrade-test.sh COMMIT CONTROLLER...
# Brings the cluster up as that commit does, builds the working tree's images, and runs the upgrade suite.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

[ -n "${1:-}" ] || die "Name the commit to upgrade from: make upgrade-test FROM=<commit>."
commit=$(git -C "$root" rev-parse --verify --quiet "$1^{commit}") || die "FROM is '$1', which is no commit."
shift

FLOTILLA_EARLIER=$(mktemp -d)
export FLOTILLA_EARLIER FLOTILLA_QUICK=yes
trap 'rm -rf "$FLOTILLA_EARLIER"' EXIT
git -C "$root" archive "$commit" | tar -x -C "$FLOTILLA_EARLIER"
# One cluster has to serve both trees, and a change of its configuration would replace it.
cp "$scripts"/config/{kind,kind-packages,audit-policy,coredns}.yaml "$FLOTILLA_EARLIER/test/cluster/config/"

shared=()
for name in $(with_needs "$@"); do
  if [ -d "$FLOTILLA_EARLIER/controllers/$name-controller" ]; then
    shared+=("$name")
  else
    echo "Leaving out $name-controller, which $commit does not have."
  fi
done
[ ${#shared[@]} -gt 0 ] || die "There is nothing to upgrade."

# The outer make's variables would override the earlier Makefile's.
MAKEFLAGS='' make -C "$FLOTILLA_EARLIER" up CONTROLLERS="${shared[*]}"

"$scripts/up.sh"
"$scripts/images.sh" "${shared[@]}"
images_for "${shared[@]}" | xargs "$scripts/load.sh"
"$scripts/values.sh" "${shared[@]}"
"$scripts/suite.sh" upgrade "${shared[@]}"
