# shellcheck shell=bash disable=SC2034

workload_images="memcached memcached-exporter"
default_images="memcached=memcached exporter=memcached-exporter"

if selected mcrouter; then
  proof="memcached prove mcrouter-memcached-example:11211"
else
  example=standalone
  proof="memcached prove memcached-standalone-0.memcached-standalone:11211"
fi
