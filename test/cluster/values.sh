#!/usr/bin/env bash
# Usage: values.sh CONTROLLER...
# Writes to .cluster/values the Helm values that point each chart at the locally built images.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

# print_values RELEASE uses the variables that describe_controller has set.
print_values() {
  local pair

  # A standby would only slow down a small machine. The specs that need one add it.
  echo "replicas: 1"
  echo "image:"
  echo "  repository: $repository/$1"
  echo "  tag: \"$(image_tag "$1")\""

  # On the Docker route, the nodes pull the controller's own defaults.
  if ! on_package_route; then
    default_images=''
  fi
  if [ -n "$own_images$default_images" ]; then
    echo "defaultImages:"
    for pair in $own_images $default_images; do
      echo "  ${pair%=*}: $repository/${pair#*=}:dev"
    done
  fi

  if [ -n "${FLOTILLA_STRICT:-}" ]; then
    print_policy_values
  fi
}

print_policy_values() {
  local address
  enter_cluster
  address=$(kubectl get node $control_plane --output 'jsonpath={.status.addresses[0].address}')
  cat <<END
networkPolicy:
  enabled: true
  workloadsFrom:
    - namespaceSelector: {}
      podSelector: {matchExpressions: [{key: run, operator: In, values: [client, outsider]}]}
    # The API server's proxy. Podman gives what a node sends to a pod the address of the network's gateway.
    - ipBlock: {cidr: ${address%.*}.0/24}
  egress:
    enabled: true
    apiServers: [{ipBlock: {cidr: $address/32}}]
    # The syncmasters.
    fromController: [{ports: [{port: 8629}]}]
END
}

choose_route
mkdir -p "$state/values"
for name; do
  describe_controller "$name"
  print_values "$name-controller" >"$state/values/$name-controller.yaml"
done
