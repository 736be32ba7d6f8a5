#!/usr/bin/env bash
# Usage: install.sh CONTROLLER...
# Installs the controllers from their charts. The values stay in .cluster/values, for tests that
# install a chart again.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

install_chart() {
  # Helm refuses to touch a release that an interrupted run left pending.
  kubectl delete secrets --namespace flotilla-system \
    --selector "owner=helm,name=$1,status in (pending-install,pending-upgrade,pending-rollback,uninstalling)"

  # Field conflicts come from edits by hand or by a test, and a new run should undo those.
  if ! helm upgrade --install "$1" "$root/deploy/$1/chart" --namespace flotilla-system --create-namespace \
    --values "$state/values/$1.yaml" --force-conflicts --wait --timeout 5m; then
    kubectl get pods --namespace flotilla-system
    kubectl logs --namespace flotilla-system "deployment/$1" --tail 20
    return 1
  fi
}

enter_cluster
"$scripts/values.sh" "$@"
for name; do
  step "install-$name" "Installing $name-controller" install_chart "$name-controller"
done
