# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$oldest_redis_version
tags=dev

# The program finds its libraries beside it.
stage() {
  "$scripts/tools.sh" redis-server
  cp -R "$(dirname "$(readlink "$FLOTILLA_CACHE/bin/redis-server")")/.." redis
}
