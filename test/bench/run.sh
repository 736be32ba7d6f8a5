#!/usr/bin/env bash
# Usage: [FOCUS=regex] run.sh
# Measures the controllers, and then the routes, which FOCUS selects by the word "Routes".
# If a figure misses its target, the script still measures the rest before it fails.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/../cluster/lib.sh"

use_go
focus=${FOCUS:-.}
status=0

if [ "$focus" != Routes ]; then
  "$root/deploy/build.sh" memcached mcrouter redis arango-replication openstack
  go build -C "$root/controllers/redis-controller" -o "$root/bin/redis-agent" ./cmd/redis-agent
  go test -C "$root/test/bench" -count=1 -timeout=2h -exec "$root/test/bench/isolate.sh" -v . \
    -ginkgo.v -ginkgo.no-color -ginkgo.timeout=2h -ginkgo.silence-skips -ginkgo.fail-on-empty \
    "-ginkgo.focus=$focus" || status=1
fi

if [[ Routes =~ $focus ]]; then
  if ! command -v memcaslap >/dev/null; then
    "$scripts/host.sh" libmemcached-tools
  fi
  go run -C "$root/controllers/mcrouter-controller" ./bench || status=1
  go test -C "$root/controllers/mcrouter-controller" -run '^$' -bench Bombs -benchtime 3x ./internal/jsonm || status=1
fi

exit $status
