#!/usr/bin/env bash
# Writes .cluster/env, and in .cluster/bin the commands through which a shell reaches the cluster.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

choose_engine
mkdir -p "$state/bin"

# write_script NAME turns standard input into a command. It is renamed into place, because an older copy may be running.
write_script() {
  {
    echo '#!/usr/bin/env bash'
    cat
  } >"$state/bin/.$1"
  chmod +x "$state/bin/.$1"
  mv "$state/bin/.$1" "$state/bin/$1"
}

# wrap NAME PROGRAM writes a command that runs PROGRAM where it reaches the cluster.
wrap() {
  printf 'exec %q %q "$@"\n' "$state/bin/in-cluster-network" "$2" | write_script "$1"
}

if [ "$FLOTILLA_ROUTE" = docker ]; then
  memcached_image=$upstream_memcached_image
  # Another spelling of the name changes a pod template too, and needs no second download.
  memcached_next_image=docker.io/library/$upstream_memcached_image
  redis_images="redis:8.2.11 redis:$oldest_redis_version valkey/valkey:8.1"
  write_script in-cluster-network <<'END'
export KIND_EXPERIMENTAL_PROVIDER=docker
exec "$@"
END
else
  memcached_image=$repository/memcached:dev
  memcached_next_image=$repository/memcached:next
  redis_images="$repository/redis:dev $repository/redis-6:dev $repository/valkey:dev"

  # Podman's network needs the legacy iptables. Links on PATH leave the host's own choice alone.
  mkdir -p "$state/iptables"
  for name in iptables ip6tables; do
    ln -sf /usr/sbin/xtables-legacy-multi "$state/iptables/$name"
  done

  # `ip netns exec` would mount a fresh /sys, without the cgroups that podman needs.
  write_script in-cluster-network <<END
export KIND_EXPERIMENTAL_PROVIDER=podman KIND_EXPERIMENTAL_PODMAN_NETWORK=$cluster
export CONTAINERS_CONF=$(printf %q "$CONTAINERS_CONF") PATH=$(printf %q "$state/iptables"):\$PATH
unset HTTP_PROXY HTTPS_PROXY http_proxy https_proxy
exec nsenter --net=$isolated_network -- "\$@"
END
  wrap podman "$(command -v podman)"
fi

for name in kubectl helm kind; do
  wrap $name "$FLOTILLA_CACHE/bin/$name"
done

cat >"$state/env" <<END
# Source this in bash or zsh to reach the test cluster.
export PATH=$(printf %q "$state/bin"):\$PATH
export KUBECONFIG=$(printf %q "$state/kubeconfig")
export KIND_CLUSTER_NAME=$cluster
export FLOTILLA_ENGINE=$engine
export FLOTILLA_TEST_CLIENT_IMAGE=$repository/test-client:dev
export FLOTILLA_OPENSTACK_CLIENT_IMAGE=$repository/openstack-client:dev
export FLOTILLA_REPOSITORY=$repository
export FLOTILLA_MEMCACHED_IMAGE=$memcached_image
export FLOTILLA_MEMCACHED_NEXT_IMAGE=$memcached_next_image
export FLOTILLA_REDIS_IMAGES="$redis_images"
END
