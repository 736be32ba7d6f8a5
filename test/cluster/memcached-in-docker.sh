#!/usr/bin/env bash
# Stands in for a memcached binary on the Docker route, where the host's seldom has the proxy.
# tools.sh fills in the image. Docker Desktop needs host networking switched on.

set -euo pipefail

temp=${TMPDIR:-/tmp}
temp=${temp%/}

# Docker passes on every signal but SIGKILL. For that one, the container watches its standard
# input: a pipe that stays open exactly as long as this process lives.
pipe=$temp/flotilla-memcached.$$
mkfifo "$pipe"
exec 3<>"$pipe"
rm "$pipe"

exec docker run --rm --interactive --network host --user "$(id -u):$(id -g)" \
  --volume "$temp:$temp" --entrypoint sh @IMAGE@ \
  -c 'exec 3<&0; (cat <&3; kill 1) & exec memcached "$@"' memcached "$@" <&3
