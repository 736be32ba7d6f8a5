# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$newest_valkey_version
tags=dev

stage() {
  "$scripts/tools.sh" valkey-newest
  cp -R "$FLOTILLA_CACHE/valkey-newest/." server
}
