#!/usr/bin/env bash
# Starts a pod with the openstack client beside the example cloud, and shows that it works.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

enter_cluster
start_client default example
kubectl exec --namespace default client -- \
  openstack endpoint list --interface public --column 'Service Type' --column URL

cat <<'END'

After `. .cluster/env`, use the client, or reach Horizon at https://localhost:8443 as admin. Its
certificate is from the cloud's own authority, so a browser warns about it.

  kubectl exec client -- openstack image list
  kubectl get secret example-admin -o 'go-template={{.data.OS_PASSWORD | base64decode}}'
END
if [ "$FLOTILLA_ROUTE" = docker ]; then
  echo '  kubectl port-forward service/horizon 8443:443'
else
  echo '  kubectl port-forward service/horizon 8443:443 &'
  echo '  in-cluster-network chromium --no-sandbox https://localhost:8443    # or curl: the network is isolated'
fi
