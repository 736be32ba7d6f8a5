#!/usr/bin/env bash
# Leaves a pod with the openstack client beside the example cloud, and shows that it works.

# shellcheck source=test/cluster/lib.sh
. "$(dirname "$0")/lib.sh"

enter_cluster
kubectl apply --namespace default --filename - >/dev/null <<END
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: client
      image: $repository/openstack-client:dev
      envFrom: [{secretRef: {name: example-admin}}]
END
kubectl wait --namespace default --for=condition=Ready --timeout=3m pod/client >/dev/null
kubectl exec --namespace default client -- openstack endpoint list --interface public --column 'Service Type' --column URL

cat <<'END'

After `. .cluster/env`, use the client, or reach Horizon at http://localhost:8000 as admin:

  kubectl exec client -- openstack image list
  kubectl get secret example-admin -o 'go-template={{.data.OS_PASSWORD | base64decode}}'
END
if [ "$FLOTILLA_ROUTE" = docker ]; then
  echo '  kubectl port-forward service/horizon 8000:80'
else
  echo '  kubectl port-forward service/horizon 8000:80 &'
  echo '  in-cluster-network chromium --no-sandbox http://localhost:8000    # or curl: the network is sealed'
fi
