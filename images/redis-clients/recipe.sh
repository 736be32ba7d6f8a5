# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$ioredis_version
tags=dev

stage() {
  "$scripts/tools.sh" nodejs
  PATH=$FLOTILLA_CACHE/nodejs/bin:$PATH npm install --prefix . --ignore-scripts --no-audit "ioredis@$ioredis_version"
}
