# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$newest_redis_version
tags=dev

stage() {
  "$scripts/tools.sh" redis-newest
  cp -R "$FLOTILLA_CACHE/redis-newest/." server
}
