# shellcheck shell=bash disable=SC2034,SC2154

from=base
pins=$memcached_suite
# The second tag gives rollout tests another image to move to.
tags="dev next"

# The memcached of the unit tests, with its libraries and the script that runs it on them.
stage() {
  local tool
  "$scripts/tools.sh" memcached
  tool=$(dirname "$(readlink "$FLOTILLA_CACHE/bin/memcached")")
  cp -R "$tool/root" root
  sed "s|$tool/root|/opt/memcached|g" "$tool/memcached" >memcached
}
