#!/usr/bin/env bash
# Usage: [REGISTRY=host/path] [ARCHES="amd64 arm64"] publish.sh native|release CONTROLLER
# Publishes what `make dist` wrote, to a registry that crane and Helm are logged in to.
#
#   native    builds the images that hold Debian packages for this machine's architecture, and pushes them as TAG-ARCH
#   release   joins those under TAG, pushes the static images, and then pushes the chart

# shellcheck source=deploy/lib.sh
. "$(dirname "$0")/lib.sh"

registry=${REGISTRY:-$release_registry}
out=$root/dist/${2:?Usage: publish.sh native|release CONTROLLER}-controller
[ -f "$out/images.txt" ] || die "$out is missing: run make dist CONTROLLERS=$2."

# push_native IMAGE REFERENCE
push_native() {
  local image=$1
  local version=${2##*:}
  local target
  if [ -f "$out/$image.oci.tar" ]; then
    return 0
  fi
  target=$2-$(go env GOHOSTARCH)

  require_engine
  "$scripts/image.sh" "$image"
  $engine save --output "$scratch/$image.tar" "$repository/$image:$(image_tag "$image")"
  crane push "$scratch/$image.tar" "$target"
  crane mutate "$target" \
    --label "org.opencontainers.image.source=https://$module" \
    --label "org.opencontainers.image.version=$version"
  rm "$scratch/$image.tar"
}

# push_release IMAGE REFERENCE
push_release() {
  local image=$1
  local target=$2
  local manifests=()
  local arch

  if [ -f "$out/$image.oci.tar" ]; then
    mkdir "$scratch/$image"
    tar -x -f "$out/$image.oci.tar" -C "$scratch/$image"
    crane push "$scratch/$image" "$target"
  else
    for arch in ${ARCHES:-amd64 arm64}; do
      manifests+=(--manifest "$target-$arch")
    done
    crane index append "${manifests[@]}" --tag "$target"
  fi
}

push_chart() {
  case $registry in
  localhost:* | 127.0.0.1:*) helm push --plain-http "$out"/*.tgz "oci://$registry/charts" ;;
  *) helm push "$out"/*.tgz "oci://$registry/charts" ;;
  esac
}

if [ "$1" != native ] && [ "$1" != release ]; then
  die "There is no step named '$1': choose native or release."
fi
"$scripts/tools.sh" crane helm
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for reference in $(our_images "$out/images.txt"); do
  "push_$1" "$(name_of "$reference")" "$registry/${reference#"$release_registry"/}"
done
if [ "$1" = release ]; then
  push_chart
fi
