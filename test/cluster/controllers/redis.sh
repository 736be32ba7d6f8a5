# shellcheck shell=bash disable=SC2034

# REDIS_SERVER names the folder under images/ that clusters run by default.
server=${REDIS_SERVER:-redis}

own_images="agent=redis-agent backup=redis-backup"
workload_images="$server redis-exporter"
default_images="redis=$server exporter=redis-exporter"
proof="redis prove redis-sentinel-example:26379"
build_seconds=50
start_seconds=25

# On the Docker route, the nodes pull the upstream images, so one that is built here counts as our own.
if ! on_package_route && [ "$server" != redis ]; then
  own_images="$own_images redis=$server"
fi

test_images=seaweedfs
if [ -z "${FLOTILLA_QUICK:-}" ]; then
  test_images="$test_images redis-clients redis-tools"
  if on_package_route; then
    test_images="$test_images redis redis-6 valkey"
  fi
fi
