# shellcheck shell=bash disable=SC2034

own_images="agent=redis-agent"
workload_images="redis redis-exporter"
test_images="redis-6 valkey"
default_images="redis=redis exporter=redis-exporter"
proof="redis prove redis-sentinel-example:26379"
