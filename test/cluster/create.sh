#!/usr/bin/env bash
# Leaves a ready cluster. One that is running is kept if it was made from the same configuration
# and node image; anything else, such as the remains of an interrupted run, is replaced.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# Kept in the cluster itself, so that every clone sees it.
stamp=/kind/flotilla-stamp

configuration() {
  cat "$scripts/config/kind.yaml"
  [ "$FLOTILLA_ROUTE" = docker ] || sed "s/@ETCD_TAG@/$etcd_tag/" "$scripts/config/kind-packages.yaml"
}

fingerprint() {
  { echo "$node_image" && configuration && cat "$scripts/config/audit-policy.yaml"; } | digest
}

is_reusable() {
  local node
  for node in $node_names; do
    [ "$($engine exec "$node" cat $stamp 2>/dev/null)" = "$(fingerprint)" ] || return 1
  done
}

create() {
  local node
  "$scripts/remove.sh"
  if [ "$FLOTILLA_ROUTE" = packages ]; then
    "$scripts/seal.sh"
    podman network create $cluster
  fi
  # The configuration names the audit policy by a relative path.
  cd "$scripts/config"
  # --retain keeps the nodes of a failed start, for their logs.
  configuration | kind create cluster --config - --image "$node_image" --retain
  for node in $node_names; do
    $engine exec "$node" sh -c "echo $(fingerprint) >$stamp"
  done
}

finish() {
  # On failure, the end of the log then shows what is stuck.
  trap 'kubectl get nodes,pods --all-namespaces' ERR
  kind export kubeconfig
  [ "$FLOTILLA_ROUTE" = docker ] || "$scripts/pod-network.sh"
  kubectl apply --server-side --force-conflicts -f "$FLOTILLA_CACHE/monitoring-crds/" -f "$scripts/config/namespace.yaml"
  kubectl wait --for=condition=Established -f "$FLOTILLA_CACHE/monitoring-crds/" --timeout=2m
  kubectl wait --for=condition=Ready nodes --all --timeout=5m
  kubectl rollout status --namespace kube-system daemonset/kube-proxy --timeout=5m
  kubectl rollout status --namespace kube-system deployment/coredns --timeout=5m
  kubectl rollout status --namespace local-path-storage deployment/local-path-provisioner --timeout=5m
}

"$scripts/write-env.sh"
enter_cluster
if [ "$FLOTILLA_ROUTE" = docker ]; then
  node_image=$upstream_node_image
else
  node_image=$repository/node:$(image_tag node)
fi

is_reusable || step create "Creating the cluster" create
step ready "Waiting for nodes, DNS and storage" finish
