#!/usr/bin/env bash
# Usage: load.sh IMAGE...
# Loads into the nodes those of the built images that they do not have yet.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# Holds a file for each image, with the hash of the build that was loaded last.
records=/kind/flotilla-images
archive=$state/images.tar

# setting IMAGE NAME prints a variable of a recipe.
setting() {
  # shellcheck source=/dev/null
  (unset "$2" && . "$root/images/$1/recipe.sh" && echo "${!2:-}")
}

# load NODES IMAGE...
load() {
  local nodes=${1// /,} name tag tags options=() references=()
  shift
  for name; do
    tags=$(setting "$name" tags)
    for tag in ${tags:-$(image_tag "$name")}; do
      $engine tag "$repository/$name:$(image_tag "$name")" "$repository/$name:$tag"
      references+=("$repository/$name:$tag")
    done
  done

  # In one archive, layers that the images share travel once.
  options=(--output "$archive")
  [ $engine = docker ] || options+=(--multi-image-archive)
  rm -f "$archive"
  $engine save "${options[@]}" "${references[@]}"
  kind load image-archive --nodes "$nodes" "$archive"
  rm "$archive"

  for name; do
    $engine exec $control_plane sh -c "mkdir -p $records && echo $(image_tag "$name") >$records/$name"
  done
}

enter_cluster
everywhere=() on_workers=()
for name; do
  if [ "$($engine exec $control_plane cat "$records/$name" 2>/dev/null)" = "$(image_tag "$name")" ]; then
    continue
  elif [ -n "$(setting "$name" workers_only)" ]; then
    on_workers+=("$name")
  else
    everywhere+=("$name")
  fi
done
[ ${#everywhere[@]} -eq 0 ] || step load "Loading images: ${everywhere[*]}" load "$node_names" "${everywhere[@]}"
[ ${#on_workers[@]} -eq 0 ] || step load "Loading images: ${on_workers[*]}" load "${node_names#* }" "${on_workers[@]}"
