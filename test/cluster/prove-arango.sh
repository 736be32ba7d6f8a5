#!/usr/bin/env bash
# Starts two doubles of a syncmaster, and has the example replicate one to the other.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

start_double() {
  if kubectl get --namespace default pod "$1" >/dev/null 2>&1; then
    return 0
  fi

  go run -C "$root/controllers/arango-replication-controller" ./test/syncmaster-double \
    objects default "$1" "$repository/syncmaster-double:dev" |
    kubectl apply --filename - >&2
}

use_go
enter_cluster
example=$(example_of arango-replication basic)

# Only the last two commands print to standard output, which is what prove.sh shows.
start_double east
start_double west
kubectl wait --namespace default --for=condition=Ready --timeout=5m pod/east pod/west >&2
kubectl apply --namespace default --filename "$example" >&2
kubectl wait --namespace default --for=condition=Ready --timeout=5m --filename "$example" >&2

kubectl get --namespace default --filename "$example"
echo "This example runs on two test doubles. They speak a syncmaster's API, and hold no database."
