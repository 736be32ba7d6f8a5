#!/usr/bin/env bash
# Usage: tools.sh NAME...
# Installs pinned tools. Each version has its own folder under $FLOTILLA_CACHE/tools, and links
# from $FLOTILLA_CACHE/bin point at the ones asked for last. The names are the cases in tool().

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

tool() {
  case $1 in
  controller-gen) go_tool "$1" sigs.k8s.io/controller-tools/cmd/controller-gen "$controller_gen_version" ;;
  govulncheck) go_tool "$1" golang.org/x/vuln/cmd/govulncheck "$govulncheck_version" ;;
  kind) go_tool "$1" sigs.k8s.io/kind "$kind_version" ;;
  helm) conda_tool "$1" kubernetes-helm "$helm_version" ;;
  kubectl) conda_tool "$1" kubernetes-client "$kubernetes_version" ;;
  golangci-lint) conda_tool "$1" golangci-lint "$golangci_lint_version" ;;
  redis-server) conda_tool "$1" redis-server "$oldest_redis_version" ;;
  redis-7) conda_folder "$1" redis-server "$redis_7_version" ;;
  redis-newest) conda_folder "$1" redis-server "$newest_redis_version" ;;
  valkey-newest) conda_folder "$1" valkey-server "$newest_valkey_version" ;;
  nodejs) conda_folder "$1" nodejs "$nodejs_version" ;;
  mysqld) conda_tool "$1" mysql-server "$mysql_version" ;;
  rclone) conda_tool "$1" rclone "$rclone_version" ;;
  weed) conda_tool "$1" seaweedfs "$seaweedfs_version" ;;
  traefik) conda_tool "$1" traefik "$traefik_version" ;;
  actionlint) conda_tool "$1" actionlint "$actionlint_version" ;;
  crane) conda_tool "$1" crane "$crane_version" ;;
  cosign) conda_tool "$1" cosign "$cosign_version" ;;
  syft) conda_tool "$1" syft "$syft_version" ;;
  shellcheck) conda_tool "$1" shellcheck "$shellcheck_version" ;;
  docker-registry)
    debian_tool "$1" docker-registry
    link "$dir/$1" "bin/$1"
    ;;
  monitoring-crds) monitoring_crds ;;
  edge-crds) edge_crds ;;
  pymemcache) conda_folder "$1" pymemcache "$pymemcache_version" ;;
  envtest | memcached | promtool)
    choose_route
    "$1_for_$FLOTILLA_ROUTE"
    # The router's suite runs a real client against memcached.
    if [ "$1" = memcached ]; then
      tool pymemcache
    fi
    ;;

  # What the package route's images are made of.
  kubeadm | kubelet | kube-apiserver | kube-controller-manager | kube-scheduler | kube-proxy)
    conda_tool "$1" kubernetes-server "$kubernetes_version"
    ;;
  coredns) conda_tool "$1" coredns "$coredns_version" ;;
  crictl) go_tool "$1" sigs.k8s.io/cri-tools/cmd/crictl "$crictl_version" ;;
  kube-router) go_tool "$1" github.com/cloudnativelabs/kube-router/v2/cmd/kube-router "$kube_router_version" ;;
  local-path-provisioner)
    go_client_tool "$1" github.com/rancher/local-path-provisioner "$local_path_provisioner_version"
    ;;
  memcached_exporter)
    go_tool "$1" github.com/prometheus/memcached_exporter/cmd/memcached_exporter "$memcached_exporter_version"
    ;;
  redis_exporter) go_tool "$1" github.com/oliver006/redis_exporter "$redis_exporter_version" ;;

  *) die "There is no tool named '$1': see test/cluster/tools.sh." ;;
  esac
}

# provide ID COMMAND... sets $dir to the folder for ID, and has COMMAND fill it the first time.
provide() {
  dir=$FLOTILLA_CACHE/tools/$1
  if [ ! -e "$dir/.complete" ]; then
    with_lock "tool-$1" fill "$@"
  fi
}

fill() {
  local id=$1
  shift

  # Another process may have done the work while this one waited for the lock.
  if [ -e "$dir/.complete" ]; then
    return 0
  fi

  rm -rf "$dir"
  mkdir -p "${dir%/*}"
  step "tool-$id" "Installing $id" "$@"
  touch "$dir/.complete"
}

# link TARGET PATH points $FLOTILLA_CACHE/PATH at TARGET.
link() {
  local path=$FLOTILLA_CACHE/$2
  if [ "$(readlink "$path")" = "$1" ]; then
    return 0
  fi

  mkdir -p "${path%/*}"
  with_lock links ln -sfn "$1" "$path"
}

# go_tool NAME PACKAGE VERSION
go_tool() {
  use_go
  provide "$1-$3" go_install "$2@v$3"
  link "$dir/$1" "bin/$1"
}

go_install() {
  GOBIN=$dir go_alone install -ldflags='-s -w' "$1"
}

# go_client_tool NAME PACKAGE VERSION is go_tool for a client of Kubernetes. It is built with the controllers' own
# libraries, which spares the minutes that a second version of those takes to compile.
go_client_tool() {
  use_go
  provide "$1-$3" go_install_with_our_libraries "$2" "$3"
  link "$dir/$1" "bin/$1"
}

go_install_with_our_libraries() {
  mkdir -p "$dir/module"
  cd "$dir/module"
  cp "$root/libs/kit/go.mod" "$root/libs/kit/go.sum" .
  go mod edit -replace "github.com/flotilla/flotilla/libs/apis=$root/libs/apis"
  go get "$1@v$2"
  go_install "$1"
  cd ..
  rm -r module
}

# conda_tool NAME PACKAGE VERSION
conda_tool() {
  if [ ! -e "$FLOTILLA_CACHE/tools/$2-$3/.complete" ]; then
    need micromamba "micromamba, which fetches $1 from conda-forge"
  fi
  provide "$2-$3" conda_install "$2=$3"
  link "$dir/bin/$1" "bin/$1"
}

# conda_folder NAME PACKAGE VERSION links the package's whole folder as $FLOTILLA_CACHE/NAME.
conda_folder() {
  provide "$2-$3" conda_install "$2=$3"
  link "$dir" "$1"
}

conda_install() {
  with_lock conda micromamba create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge "$1"
}

monitoring_crds() {
  local module=github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring
  local version
  version=$(awk -v module=$module '$1 == module { print $2 }' "$root/libs/kit/go.mod")
  [ -n "$version" ] || die "libs/kit/go.mod does not require $module."

  tool controller-gen
  provide "monitoring-crds-${version#v}-$controller_gen_version" generate_crds "$module/v1" "$version"
  link "$dir/crds" monitoring-crds
}

# The CRDs of the Gateway API, at the version that openstack-controller is built with, and those of Traefik.
edge_crds() {
  local version
  version=$(awk '$1 == "sigs.k8s.io/gateway-api" { print $2 }' "$root/controllers/openstack-controller/go.mod")
  provide "edge-crds-${version#v}-$traefik_crds_version" download_edge_crds "$version"
  link "$dir/crds" edge-crds
}

download_edge_crds() {
  local gateway traefik
  mkdir -p "$dir/crds"
  cd "$dir"
  gateway=$(module_folder "sigs.k8s.io/gateway-api@$1")
  traefik=$(module_folder "github.com/traefik/traefik/v3@v$traefik_crds_version")
  install -m 0644 "$gateway"/config/crd/standard/*s.yaml \
    "$traefik"/docs/content/reference/dynamic-configuration/traefik.io_*.yaml crds
  # This is an admission policy.
  rm crds/*_safeupgrades.yaml
}

module_folder() {
  go mod download -json "$1" | sed -n 's/.*"Dir": "\(.*\)",$/\1/p'
}

# generate_crds PACKAGE VERSION works in a module of its own, so that the working tree cannot affect the result.
generate_crds() {
  mkdir -p "$dir/crds" "$dir/module"
  cd "$dir/module"
  go mod init crds
  go get "$1@$2"
  controller-gen crd paths="$1" output:crd:dir=all
  mv all/*_podmonitors.yaml all/*_prometheusrules.yaml ../crds
  cd ..
  rm -r module
}

# debian_tool NAME PACKAGE
# The program is unpacked with its libraries, which lets it run on an older host.
debian_tool() {
  "$scripts/host.sh" mmdebstrap debian-archive-keyring
  provide "debian-$debian_suite-$1" unpack_debian "$@"
}

unpack_debian() {
  mkdir -p "$dir"
  mmdebstrap --mode=chrootless --variant=extract --include="$2" "$debian_suite" "$dir/root"
  wrap_unpacked "$1"
}

# wrap_unpacked NAME writes a script that runs the program with the libraries under $dir/root.
wrap_unpacked() {
  local loader
  loader=$(echo "$dir"/root/usr/lib/*-linux-gnu/ld-linux-*)
  printf '#!/bin/sh\nexec "%s" --library-path "%s" "%s" "$@"\n' \
    "$loader" "${loader%/*}" "$dir/root/usr/bin/$1" >"$dir/$1"
  chmod +x "$dir/$1"
}

# The host's apt fetches memcached and its libraries from another suite than the host's. It gets
# lists and a package database of its own, so nothing on the host changes.
unpack_memcached() {
  local apt=$dir/apt
  local options libraries package

  mkdir -p "$apt/lists/partial" "$apt/archives/partial" "$apt/parts"
  touch "$apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "http://deb.debian.org/debian $memcached_suite main" >"$apt/sources.list"
  options=(
    -o "Dir::Etc::sourcelist=$apt/sources.list"
    -o "Dir::Etc::sourceparts=$apt/parts"
    -o "Dir::State::lists=$apt/lists"
    -o "Dir::State::status=$apt/status"
    -o "Dir::Cache=$apt"
    -o Acquire::Languages=none
    -o Acquire::IndexTargets::deb::DEP-11::DefaultEnabled=false
  )

  apt-get "${options[@]}" update --error-on=any
  libraries=$(apt-cache "${options[@]}" depends memcached | awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }')
  # shellcheck disable=SC2086 # One word for each library.
  apt-get "${options[@]}" install --download-only --yes --no-install-recommends $libraries
  (cd "$apt/archives" && apt-get "${options[@]}" download memcached)

  for package in "$apt"/archives/*.deb; do
    dpkg-deb --extract "$package" "$dir/root"
  done
  rm -r "$apt" "$dir/root/usr/share"
  wrap_unpacked memcached
}

# conda-forge has no memcached.
memcached_for_packages() {
  "$scripts/host.sh" debian-archive-keyring
  provide "debian-$memcached_suite-memcached" unpack_memcached
  link "$dir/memcached" bin/memcached
}

memcached_for_docker() {
  local script_hash
  script_hash=$(digest <"$scripts/memcached-in-docker.sh")
  provide "memcached-in-docker-${upstream_memcached_image##*:}-$script_hash" wrap_memcached_image
  link "$dir/memcached" bin/memcached
}

wrap_memcached_image() {
  docker pull "$upstream_memcached_image"
  mkdir -p "$dir"
  sed "s|@IMAGE@|$upstream_memcached_image|" "$scripts/memcached-in-docker.sh" >"$dir/memcached"
  chmod +x "$dir/memcached"
}

# conda-forge's promtool is old, and only for Linux on amd64.
promtool_for_packages() {
  debian_tool promtool promtool
  link "$dir/promtool" bin/promtool
}

promtool_for_docker() {
  provide "promtool-in-docker-${upstream_prometheus_image##*:}" wrap_prometheus_image
  link "$dir/promtool" bin/promtool
}

# This promtool sees only the files in its working directory.
wrap_prometheus_image() {
  docker pull "$upstream_prometheus_image"
  mkdir -p "$dir"
  cat >"$dir/promtool" <<END
#!/bin/sh
exec docker run --rm --network none --user "\$(id -u)" --volume "\$PWD:/files:ro" --workdir /files \\
  --entrypoint promtool $upstream_prometheus_image "\$@"
END
  chmod +x "$dir/promtool"
}

envtest_for_packages() {
  tool kube-apiserver
  link "$dir/bin/kube-apiserver" envtest/kube-apiserver
  link "$dir/bin/kubectl" envtest/kubectl
  # conda-forge's etcd is too old for this API server.
  debian_tool etcd etcd-server
  link "$dir/etcd" envtest/etcd
}

envtest_for_docker() {
  local name
  go_tool setup-envtest sigs.k8s.io/controller-runtime/tools/setup-envtest "$setup_envtest_version"
  provide "envtest-$envtest_kubernetes_version" download_envtest
  for name in etcd kube-apiserver kubectl; do
    link "$dir/current/$name" "envtest/$name"
  done
}

download_envtest() {
  local assets
  assets=$(setup-envtest use "$envtest_kubernetes_version" --bin-dir "$dir" --print path)
  # The files arrive read-only, which would make the cache hard to delete.
  chmod -R u+w "$dir"
  ln -s "$assets" "$dir/current"
}

[ $# -gt 0 ] || die "Usage: tools.sh NAME..."
for name; do
  tool "$name"
done
