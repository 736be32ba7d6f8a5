#!/usr/bin/env bash
# Usage: policies.sh CONTROLLER...
# Has the cluster enforce NetworkPolicies, and denies the controllers all that their charts do not allow. It writes the
# same for a spec's namespace to .cluster/policies.yaml. values.sh turns the charts' policies on.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

enforce() {
  kubectl apply --server-side --filename "$scripts/config/kube-router.yaml"
  kubectl rollout status --namespace kube-system daemonset/kube-router --timeout=3m
  kubectl apply --server-side --namespace flotilla-system --filename "$scripts/config/default-deny.yaml"
}

# print_workload_policies RELEASE prints the chart's policies for a namespace of workloads, without naming that.
print_workload_policies() {
  helm template "$1" "$root/deploy/$1/chart" --namespace flotilla-system --values "$state/values/$1.yaml" \
    --set 'networkPolicy.workloadNamespaces={any}' --show-only templates/networkpolicy.yaml |
    awk -v RS='---\n' '/namespace: "any"/ { print "---\n" $0 }' | grep -v 'namespace: "any"'
}

print_policies() {
  local name
  cat "$scripts/config/default-deny.yaml"
  echo ---
  cat "$scripts/config/users-pods.yaml"
  for name; do
    print_workload_policies "$name-controller"
  done
}

choose_route
on_package_route || die "FLOTILLA_STRICT needs the package route."
"$scripts/image.sh" kube-router
"$scripts/load.sh" kube-router

enter_cluster
step policies "Enforcing NetworkPolicies" enforce
"$scripts/values.sh" "$@"
print_policies "$@" >"$state/policies.yaml"
