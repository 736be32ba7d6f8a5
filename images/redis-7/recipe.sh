# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$redis_7_version
tags=dev

stage() {
  "$scripts/tools.sh" redis-7
  cp -R "$FLOTILLA_CACHE/redis-7/." server
}
