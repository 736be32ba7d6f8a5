# shellcheck shell=bash disable=SC2034
# Every version that the tooling pins. The monitoring CRDs follow libs/kit/go.mod instead.

kubernetes_version=1.34.3
if [ -n "${FLOTILLA_STRICT:-}" ]; then
  # The oldest that the charts accept.
  kubernetes_version=1.30.3
fi
kind_version=0.33.0
helm_version=4.2.0
controller_gen_version=0.23.0
golangci_lint_version=2.12.2
actionlint_version=1.7.12
crane_version=0.21.6
cosign_version=3.0.4
govulncheck_version=1.10.0
syft_version=1.44.0
shellcheck_version=0.11.0
oldest_redis_version=6.2.6
redis_7_version=7.4.7
newest_redis_version=8.8.0
newest_valkey_version=9.1.0
nodejs_version=22.22.3
ioredis_version=6.2.0
mysql_version=9.6.0
rclone_version=1.73.3
pymemcache_version=4.0.0
seaweedfs_version=4.18
traefik_version=3.7.1
traefik_crds_version=3.7.13
# The tests of upgrades start from the MariaDB of the one, and move to the OpenStack of the other.
previous_debian_suite=bookworm
next_debian_suite=forky

# The package route.
debian_suite=trixie
# Debian 13 has memcached 1.6.38, which routers refuse. The next release has the default version.
memcached_suite=forky
# kubeadm picks the flags for etcd by this tag, so it has to match the version in Debian.
etcd_tag=3.5.16-0
coredns_version=1.8.4
crictl_version=1.34.0
kube_router_version=2.1.0
local_path_provisioner_version=0.0.37
memcached_exporter_version=0.18.0
redis_exporter_version=1.88.0

# The Docker route.
setup_envtest_version=0.25.3
envtest_kubernetes_version=1.34.x
upstream_node_image=kindest/node:v$kubernetes_version
upstream_memcached_image=memcached:1.6.45
upstream_prometheus_image=prom/prometheus:v2.53.3
