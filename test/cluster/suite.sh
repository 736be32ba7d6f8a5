#!/usr/bin/env bash
# Usage: [FOCUS=regex] e2e.sh CONTROLLER...
# Runs the end-to-end suite against the cluster, which has to be up.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

use_go
# Compiled out here, because the sealed network reaches no modules.
step compile-e2e "Compiling the end-to-end suite" go test -C "$root/test/e2e" -c -o "$state/e2e.test" .

enter_cluster
export FLOTILLA_CONTROLLERS=$*
options=(-ginkgo.v -ginkgo.timeout=40m -ginkgo.fail-on-empty)
[ -z "${FOCUS:-}" ] || options+=("-ginkgo.focus=$FOCUS")
cd "$root/test/e2e"
exec in-cluster-network "$state/e2e.test" "${options[@]}"
