#!/usr/bin/env bash
# Usage: images.sh [CONTROLLER...]
# Builds every image that a cluster with these controllers needs.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

check_controllers "$@"
require_engine

images=$(images_for "$@")
if on_package_route; then
  # It comes last, because up.sh is building it meanwhile.
  images="$images node"
fi

if [ -n "$images" ]; then
  # Two at a time, so that the downloads for one overlap with compiling for the other.
  xargs -n 1 -P 2 "$scripts/image.sh" <<<"$images" || exit 1
fi
