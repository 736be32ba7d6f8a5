#!/usr/bin/env bash
# Usage: image.sh NAME
# Builds images/NAME as localhost/flotilla/NAME:HASH, unless the engine has it. HASH covers all
# that goes into the image. images/NAME/recipe.sh says what that is, with any of:
#
#   from      the image to build on, which the Containerfile receives as the argument FROM
#   embeds    other images that stage() needs
#   pins      versions of things fetched from outside the repository
#   stage()   adds files to the build context, its working directory; runs only for a rebuild
#   go_main   a main package to compile: without a Containerfile, the image holds that alone
#   go_tool   likewise, for a program that tools.sh installs
#   tags      stable tags to give the image as well
#
# With workers_only=yes, load.sh spares the control-plane node a large image.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

name=${1:?Usage: image.sh NAME}
folder=$root/images/$name
[ -f "$folder/recipe.sh" ] || die "There is no image named '$name': see images/."

from='' embeds='' pins='' go_main='' go_tool='' tags='' binary=''
stage() { :; }
# shellcheck source=/dev/null
. "$folder/recipe.sh"

# For recipes: copies tools into the build context.
stage_tools() {
  local tool
  "$scripts/tools.sh" "$@"
  mkdir -p bin
  for tool; do
    cp "$FLOTILLA_CACHE/bin/$tool" bin/
  done
}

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
  # Go does not link again when the output is current. A commit stamp would change every image
  # with every commit.
  GOOS=linux GOARCH=$arch go build -C "$root/$go_main" -buildvcs=false -ldflags='-s -w' -o "$binary" .
}

inputs() {
  local other file
  echo "$pins"
  for other in $from $embeds; do
    reference "$other"
  done
  (cd "$folder" && find . -type f | LC_ALL=C sort) | while read -r file; do
    echo "$file"
    cat "$folder/$file"
  done
  [ -z "$binary" ] || cat "$root/images/binary.Containerfile" "$binary"
}

build() {
  local context=$FLOTILLA_CACHE/contexts/$name options=(--file Containerfile --tag "$1")
  rm -rf "$context"
  mkdir -p "$context"
  cd "$context"
  cp -R "$folder/." .
  if [ -n "$binary" ]; then
    install -m 0755 "$binary" "$name"
    [ -f Containerfile ] || sed "s/@NAME@/$name/g" "$root/images/binary.Containerfile" >Containerfile
  fi
  stage
  [ -z "$from" ] || options+=(--build-arg "FROM=$(reference "$from")")
  [ $engine = docker ] || options+=(--network=host --pull=never)
  $engine build "${options[@]}" .
  cd "$root"
  rm -rf "$context"
}

# Every edit to a controller makes a new image, so only the latest few are kept.
forget_old_builds() {
  local old
  for old in $($engine images --format '{{.Tag}}' "$repository/$name" | grep -E '^[0-9a-f]{16}$' | tail -n +4); do
    [ "$old" = "$1" ] || $engine rmi "$repository/$name:$old" >/dev/null ||
      echo "Keeping $repository/$name:$old, which is in use." >&2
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

  hash=$(inputs | digest)
  if ! $engine image inspect "$repository/$name:$hash" >/dev/null 2>&1; then
    step "image-$name" "Building the $name image" build "$repository/$name:$hash"
    forget_old_builds "$hash"
  fi
  for tag in $tags; do
    $engine tag "$repository/$name:$hash" "$repository/$name:$tag"
  done

  # Builds of other images read this file meanwhile.
  mkdir -p "$state/images"
  echo "$hash" >"$state/images/.$name"
  mv "$state/images/.$name" "$state/images/$name"
}

require_engine
for other in $from $embeds; do
  "$0" "$other"
done
with_lock "image-$name" update
