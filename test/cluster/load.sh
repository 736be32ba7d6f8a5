#!/usr/bin/env bash
# Usage: load.sh IMAGE...
# Loads into the nodes those of the built images that they do not have yet.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# Holds a file for each image, with the hash of the build that was loaded last.
records=/kind/flotilla-images
archive=$state/images.tar

stale=()
load() {
  local name tag tags options=() references=()
  for name in "${stale[@]}"; do
    # shellcheck source=/dev/null
    tags=$(tags='' && . "$root/images/$name/recipe.sh" && echo "$tags")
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
  kind load image-archive "$archive"
  rm "$archive"

  for name in "${stale[@]}"; do
    $engine exec $control_plane sh -c "mkdir -p $records && echo $(image_tag "$name") >$records/$name"
  done
}

enter_cluster
for name; do
  if [ "$($engine exec $control_plane cat "$records/$name" 2>/dev/null)" != "$(image_tag "$name")" ]; then
    stale+=("$name")
  fi
done
[ ${#stale[@]} -eq 0 ] || step load "Loading images: ${stale[*]}" load
