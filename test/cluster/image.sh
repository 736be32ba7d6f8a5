#!/usr/bin/env bash
# Usage: image.sh NAME
# Builds images/NAME as localhost/flotilla/NAME:HASH, unless the engine already has it. HASH covers all that
# goes into the image, including every byte of its folder. images/NAME/recipe.sh can set:
#
#   from           the image to build on, which the Containerfile receives as the argument FROM
#   embeds         other images that stage() needs
#   pins           versions of things that are fetched from outside the repository
#   stage()        adds files to the build context, which is its working directory; it runs only for a rebuild
#   go_main        a main package to compile; without a Containerfile, the image holds only that binary
#   go_tool        the same, for a program that tools.sh installs
#   tags           stable tags to give the image as well
#   workers_only   if set, load.sh does not load the image into the control-plane node

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

name=${1:?Usage: image.sh NAME}
folder=$root/images/$name
[ -f "$folder/recipe.sh" ] || die "There is no image named '$name': see images/."

from=''
embeds=''
pins=''
go_main=''
go_tool=''
tags=''
binary=''
stage() { :; }
# shellcheck source=/dev/null
. "$folder/recipe.sh"

# stage_tools NAME... copies tools into the build context. Recipes call it.
stage_tools() {
  local tool
  "$scripts/tools.sh" "$@"
  mkdir -p bin
  for tool; do
    cp "$FLOTILLA_CACHE/bin/$tool" bin/
  done
}

# bootstrap_debian SUITE PACKAGE... writes rootfs.tar, with another release of Debian. Recipes call it too.
bootstrap_debian() {
  local suite=$1
  local container
  shift

  if [ $engine = podman ]; then
    # The index of a mirror that is a snapshot has expired, so apt gets the host's own setting for that.
    mmdebstrap --variant=apt --skip=output/dev --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/locale/*' \
      --aptopt="Acquire::Retries 3; $(apt-config dump Acquire::Check-Valid-Until)" --include="$*" "$suite" rootfs.tar
    return
  fi
  container=$(docker create --env DEBIAN_FRONTEND=noninteractive "debian:$suite-slim" \
    sh -c "apt-get update && apt-get install --yes --no-install-recommends $*")
  docker start --attach "$container"
  docker export --output rootfs.tar "$container"
  docker rm "$container"
}

# reference NAME prints the full name of another image that has been built. Recipes call it too.
reference() {
  echo "$repository/$1:$(image_tag "$1")"
}

compile() {
  local arch
  if [ $engine = docker ]; then
    arch=$(docker version --format '{{.Server.Arch}}')
  else
    arch=$(go env GOHOSTARCH)
  fi

  # Go does not link again when the output is current. A VCS stamp would change every image with every commit.
  GOOS=linux GOARCH=$arch go_alone build -C "$root/$go_main" -buildvcs=false -ldflags='-s -w' -o "$binary" .
}

# print_inputs prints what the hash covers. Any change to its output rebuilds every cached image.
print_inputs() {
  local other file
  echo "$pins"
  for other in $from $embeds; do
    reference "$other"
  done

  (cd "$folder" && find . -type f | LC_ALL=C sort) | while read -r file; do
    echo "$file"
    cat "$folder/$file"
  done

  if [ -n "$binary" ]; then
    cat "$root/images/binary.Containerfile" "$binary"
  fi
}

# build REFERENCE
build() {
  local context=$FLOTILLA_CACHE/contexts/$name
  local options=(--file Containerfile --tag "$1")

  rm -rf "$context"
  mkdir -p "$context"
  cd "$context"
  cp -R "$folder/." .
  if [ -n "$binary" ]; then
    install -m 0755 "$binary" "$name"
    if [ ! -f Containerfile ]; then
      sed "s/@NAME@/$name/g" "$root/images/binary.Containerfile" >Containerfile
    fi
  fi
  stage

  if [ -n "$from" ]; then
    options+=(--build-arg "FROM=$(reference "$from")")
  fi
  if [ $engine = podman ]; then
    options+=(--network=host --pull=never)
  fi
  with_shared_lock image-store $engine build "${options[@]}" .

  cd "$root"
  rm -rf "$context"
}

# remove_old_builds HASH keeps that build and the latest three, since every edit to a controller makes a new one.
remove_old_builds() {
  local old
  for old in $($engine images --format '{{.Tag}}' "$repository/$name" | grep -E '^[0-9a-f]{16}$' | tail -n +4); do
    if [ "$old" = "$1" ]; then
      continue
    fi
    # A build fails if an image is removed while Podman searches its cache.
    if ! with_lock image-store $engine rmi "$repository/$name:$old" >/dev/null; then
      echo "Keeping $repository/$name:$old, which is in use." >&2
    fi
  done
}

update() {
  local hash tag
  if [ -n "$go_main" ]; then
    use_go
    binary=$FLOTILLA_CACHE/compiled/$name
    step "compile-$name" "Compiling $name" compile
  elif [ -n "$go_tool" ]; then
    "$scripts/tools.sh" "$go_tool"
    binary=$FLOTILLA_CACHE/bin/$go_tool
  fi

  hash=$(print_inputs | digest)
  if ! $engine image inspect "$repository/$name:$hash" >/dev/null 2>&1; then
    step "image-$name" "Building the $name image" build "$repository/$name:$hash"
    remove_old_builds "$hash"
  fi
  for tag in $tags; do
    $engine tag "$repository/$name:$hash" "$repository/$name:$tag"
  done

  # The file is renamed into place, because builds of other images may be reading it.
  mkdir -p "$state/images"
  echo "$hash" >"$state/images/.$name"
  mv "$state/images/.$name" "$state/images/$name"
}

require_engine
for other in $from $embeds; do
  "$0" "$other"
done
with_lock "image-$name" update
