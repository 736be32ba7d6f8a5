# shellcheck shell=bash disable=SC2034

own_images="tunnel=mcrouter-tunnel"
workload_images="memcached memcached-exporter"
default_images="proxy=memcached proxyExporter=memcached-exporter"

# With memcached-controller, its proof goes through a router. Without it, this example has no servers to store a key.
if ! selected memcached; then
  proof="memcached version mcrouter-example:11211"
fi

if [ -z "${FLOTILLA_QUICK:-}" ]; then
  test_images=memcached-clients
fi
