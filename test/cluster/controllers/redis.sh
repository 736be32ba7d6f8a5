# shellcheck shell=bash disable=SC2034

own_images="agent=redis-agent"
workload_images="redis redis-exporter"
default_images="redis=redis exporter=redis-exporter"
proof="redis prove redis-sentinel-example:26379"

# On the Docker route, the nodes pull the upstream images.
if on_package_route; then
  test_images="redis-6 valkey"
fi
