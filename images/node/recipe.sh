# shellcheck shell=bash disable=SC2034,SC2154

from=base
embeds="control-plane pause coredns local-path-provisioner"
pins="$kubernetes_version $kind_version $crictl_version $etcd_tag"

stage() {
  local kind_module
  stage_tools kubeadm kubelet kubectl crictl
  use_go
  kind_module=$(go mod download -json "sigs.k8s.io/kind@v$kind_version" | awk -F '"' '$2 == "Dir" { print $4 }')

  # The module cache is read-only and keeps no run bits.
  cp -R --no-preserve=mode "$kind_module/images/base/files" rootfs
  cp -R files/. rootfs
  chmod 0755 rootfs/usr/local/bin/* rootfs/kind/bin/*
  printf 'v%s' "$kubernetes_version" >rootfs/kind/version

  stage_storage_manifest "$kind_module/pkg/build/nodeimage/const_storage.go"
  stage_system_images
  adapt_containerd
}

# kind keeps the manifest in a Go string, with the names of its two images spliced in.
stage_storage_manifest() {
  mkdir rootfs/kind/manifests
  # shellcheck disable=SC2016 # The backquotes are Go's.
  sed -n '/^const defaultStorageManifest = `$/,/^`$/p' "$1" |
    sed -e '1d;$d' -e 's|` + storage[A-Za-z]*Image + `|'"$(reference local-path-provisioner)|" \
      >rootfs/kind/manifests/default-storage.yaml
  grep -q StorageClass rootfs/kind/manifests/default-storage.yaml
}

# Packs our system images, with a list of the names under which kubeadm will ask for them.
stage_system_images() {
  local image wanted references=()
  mkdir rootfs/kind/images
  for image in $embeds; do
    references+=("$(reference "$image")")
  done
  podman save --multi-image-archive --output rootfs/kind/images/system.tar "${references[@]}"

  bin/kubeadm config images list --kubernetes-version "v$kubernetes_version" | while read -r wanted; do
    case $wanted in
    */pause:*) echo "$(reference pause) $wanted" ;;
    */coredns:*) echo "$(reference coredns) $wanted" ;;
    */etcd:*) echo "$(reference control-plane) ${wanted%:*}:$etcd_tag" ;;
    *) echo "$(reference control-plane) $wanted" ;;
    esac
  done >rootfs/kind/images/aliases
}

# Without CAP_SYS_RESOURCE, nothing may raise a limit or lower an OOM score.
adapt_containerd() {
  local pause
  pause=$(awk '$2 ~ "/pause:" { print $2 }' rootfs/kind/images/aliases)
  sed -i -e 's|\(restrict_oom_score_adj =\).*|\1 true|' -e "s|\(sandbox_image =\).*|\1 \"$pause\"|" \
    rootfs/etc/containerd/config.toml
  sed -i -e '/^Limit/d' -e '/^OOMScoreAdjust/d' rootfs/etc/systemd/system/containerd.service
}
