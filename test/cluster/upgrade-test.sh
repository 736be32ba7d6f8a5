#!/usr/bin/env bash
# Usage: upgrade-test.sh COMMIT CONTROLLER...
# Brings the cluster up as that commit does, builds the working tree's images, and runs the upgrade suite.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# load_cloud_images loads what the cloud's backup, and its move to high availability, need.
load_cloud_images() {
  # With a tag of its own, the earlier commit's backup program stays beside the working tree's.
  echo tags=earlier >>"$FLOTILLA_EARLIER/images/openstack-backup/recipe.sh"
  "$FLOTILLA_EARLIER/test/cluster/image.sh" openstack-backup
  "$FLOTILLA_EARLIER/test/cluster/load.sh" openstack-backup

  "$scripts/image.sh" openstack-backup
  "$scripts/image.sh" seaweedfs
  "$scripts/load.sh" openstack-backup seaweedfs
  EVERY_NODE=yes "$scripts/load.sh" mariadb
}

[ -n "${1:-}" ] || die "Name the commit to upgrade from: make upgrade-test FROM=<commit>."
commit=$(git -C "$root" rev-parse --verify --quiet "$1^{commit}") || die "FROM is '$1', which is no commit."
shift

FLOTILLA_EARLIER=$(mktemp -d)
export FLOTILLA_EARLIER
export FLOTILLA_QUICK=yes
trap 'rm -rf "$FLOTILLA_EARLIER"' EXIT

git -C "$root" archive "$commit" | tar -x -C "$FLOTILLA_EARLIER"
# One cluster has to serve both trees, and a different configuration would replace it.
cp "$scripts"/config/{kind,kind-packages,audit-policy,coredns}.yaml "$FLOTILLA_EARLIER/test/cluster/config/"

in_both_trees=()
for name in $(with_needs "$@"); do
  if [ -d "$FLOTILLA_EARLIER/controllers/$name-controller" ]; then
    in_both_trees+=("$name")
  else
    echo "Leaving out $name-controller, which $commit does not have."
  fi
done
[ ${#in_both_trees[@]} -gt 0 ] || die "There is nothing to upgrade."

# The outer make's variables would override those of the earlier Makefile.
MAKEFLAGS='' make -C "$FLOTILLA_EARLIER" up CONTROLLERS="${in_both_trees[*]}"

"$scripts/up.sh"
"$scripts/images.sh" "${in_both_trees[@]}"
choose_route
images_for "${in_both_trees[@]}" | xargs "$scripts/load.sh"
if [[ " ${in_both_trees[*]} " == *" openstack "* ]]; then
  load_cloud_images
fi
"$scripts/values.sh" "${in_both_trees[@]}"
"$scripts/suite.sh" upgrade "${in_both_trees[@]}"
