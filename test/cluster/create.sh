#!/usr/bin/env bash
# Creates the cluster, and waits until it is ready. A running cluster is kept if it has the same configuration
# and node image. Anything else, such as the remains of an interrupted run, is replaced.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# The fingerprint is kept on the nodes, so that every clone of the repository sees it.
fingerprint_file=/kind/flotilla-stamp

print_configuration() {
  cat "$scripts/config/kind.yaml"
  if on_package_route; then
    sed "s/@ETCD_TAG@/$etcd_tag/" "$scripts/config/kind-packages.yaml"
  fi
}

fingerprint() {
  {
    echo "$node_image"
    print_configuration
    cat "$scripts/config/audit-policy.yaml"
  } | digest
}

is_reusable() {
  local node
  for node in $node_names; do
    if [ "$($engine exec "$node" cat $fingerprint_file 2>/dev/null)" != "$(fingerprint)" ]; then
      return 1
    fi
  done
}

create() {
  local node
  "$scripts/remove.sh"
  if on_package_route; then
    "$scripts/seal.sh"
    podman network create $cluster
  fi

  # The configuration names the audit policy by a relative path.
  cd "$scripts/config"
  # --retain keeps the nodes of a failed start, for their logs.
  print_configuration | kind create cluster --config - --image "$node_image" --retain

  for node in $node_names; do
    $engine exec "$node" sh -c "echo $(fingerprint) >$fingerprint_file"
  done
}

configure_and_wait() {
  local crds=$FLOTILLA_CACHE/monitoring-crds/
  # After a failure, the end of the log shows what is stuck.
  trap 'kubectl get nodes,pods --all-namespaces' ERR

  kind export kubeconfig
  if on_package_route; then
    "$scripts/pod-network.sh"
  fi
  kubectl apply --server-side --force-conflicts --filename "$crds" --filename "$scripts/config/namespace.yaml"

  kubectl wait --for=condition=Established --filename "$crds" --timeout=2m
  kubectl wait --for=condition=Ready nodes --all --timeout=5m
  kubectl rollout status --namespace kube-system daemonset/kube-proxy --timeout=5m
  kubectl rollout status --namespace kube-system deployment/coredns --timeout=5m
  kubectl rollout status --namespace local-path-storage deployment/local-path-provisioner --timeout=5m
}

"$scripts/write-env.sh"
enter_cluster

if on_package_route; then
  node_image=$repository/node:$(image_tag node)
else
  node_image=$upstream_node_image
fi

if ! is_reusable; then
  step create "Creating the cluster" create
fi
step ready "Waiting for nodes, DNS and storage" configure_and_wait
