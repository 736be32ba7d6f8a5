#!/usr/bin/env bash
# Usage: load.sh IMAGE...
# Loads locally built images into the nodes, unless the nodes already have the same build.
# With EVERY_NODE=yes, the control-plane node also gets the images that are otherwise only for the workers.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# This folder on the control-plane node has a file for each image, with the hash of the build that was loaded last.
records=/kind/flotilla-images${EVERY_NODE:+-on-every-node}
archive=$state/images.tar

# recipe_setting IMAGE NAME prints a variable of the image's recipe.
recipe_setting() (
  unset "$2"
  # shellcheck source=/dev/null
  . "$root/images/$1/recipe.sh"
  echo "${!2:-}"
)

is_loaded() {
  [ "$($engine exec $control_plane cat "$records/$1" 2>/dev/null)" = "$(image_tag "$1")" ]
}

# load NODES IMAGE...
load() {
  local nodes=${1// /,}
  local options=(--output "$archive")
  local references=()
  local name tag tags
  shift

  for name; do
    tags=$(recipe_setting "$name" tags)
    for tag in ${tags:-$(image_tag "$name")}; do
      $engine tag "$repository/$name:$(image_tag "$name")" "$repository/$name:$tag"
      references+=("$repository/$name:$tag")
    done
  done

  # In one archive, the layers that the images share are copied only once.
  if [ $engine = podman ]; then
    options+=(--multi-image-archive)
  fi
  rm -f "$archive"
  $engine save "${options[@]}" "${references[@]}"
  kind load image-archive --nodes "$nodes" "$archive"
  rm "$archive"

  for name; do
    $engine exec $control_plane sh -c "mkdir -p $records && echo $(image_tag "$name") >$records/$name"
  done
}

enter_cluster

for_all_nodes=()
for_workers=()
for name; do
  if is_loaded "$name"; then
    continue
  fi

  if [ -n "$(recipe_setting "$name" workers_only)" ] && [ -z "${EVERY_NODE:-}" ]; then
    for_workers+=("$name")
  else
    for_all_nodes+=("$name")
  fi
done

if [ ${#for_all_nodes[@]} -gt 0 ]; then
  step load "Loading images: ${for_all_nodes[*]}" load "$node_names" "${for_all_nodes[@]}"
fi
if [ ${#for_workers[@]} -gt 0 ]; then
  step load "Loading images: ${for_workers[*]}" load "$worker_names" "${for_workers[@]}"
fi
