#!/usr/bin/env bash
# Starts the trial cloud of all thirteen services in namespace cloud, and boots a server in it.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

enter_cluster
example=$root/deploy/openstack-controller/examples/trial.yaml

start_cloud() {
  kubectl label node --overwrite $cluster-worker node-role.openstack.org=compute
  kubectl apply --filename "$scripts/config/cloud.yaml"
  kubectl apply --namespace cloud --filename "$example"
  if ! kubectl wait --namespace cloud --for=condition=Ready --timeout=30m --filename "$example"; then
    kubectl get --namespace cloud pods
    kubectl get --namespace cloud --filename "$example" \
      --output 'jsonpath={range ..conditions[?(@.status=="False")]}{.type}: {.message}{"\n"}{end}'
    return 1
  fi
}

# boot_server creates the server "first", unless it is already active.
boot_server() {
  start_client cloud cloud
  kubectl exec --stdin --namespace cloud client -- sh -e <<'END'
cd /tmp
case $(openstack server list --name first --format value --column Status) in
ACTIVE) exit 0 ;;
?*) openstack server delete --wait first ;;
esac
# The isolated network cannot download an operating system, so the server boots from an empty disk.
truncate --size 8M empty
openstack image show empty || openstack image create --public --disk-format raw --file empty empty
openstack flavor show tiny || openstack flavor create --ram 128 --disk 1 --vcpus 1 tiny
openstack network show private || openstack network create private
openstack subnet show private || openstack subnet create --network private --subnet-range 192.0.2.0/24 private
openstack server create --wait --image empty --flavor tiny --network private first
END
}

step cloud "Starting all thirteen services" start_cloud
echo "  They were Ready after $SECONDS s."
step boot "Booting a server" boot_server
kubectl exec --namespace cloud client -- openstack server list

cat <<'END'

After ". .cluster/env", go on with:

    kubectl exec --namespace cloud client -- openstack hypervisor list
END
