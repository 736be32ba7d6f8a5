package cloud

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/store"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// +kubebuilder:rbac:groups=gateway.networking.k8s.io,resources=httproutes;backendtlspolicies,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:groups=traefik.io,resources=serverstransports,verbs=get;list;watch;create;update;patch;delete

// applyGatewayObjects returns a problem if a CRD is missing, or the Gateway refuses a route.
func applyGatewayObjects(ctx context.Context, pass store.Pass, objects []client.Object) (problem, err error) {
	for _, object := range objects {
		if !pass.Installed(object) {
			problem = reconciler.Stall(v1alpha1.ReasonGatewayAPIMissing,
				"ingress.gateway needs the CRDs HTTPRoute and BackendTLSPolicy; install the Gateway API 1.4 or later")
			continue
		}
		if err := pass.Apply(ctx, object); err != nil {
			return nil, err
		}
		if route, isRoute := object.(*gatewayv1.HTTPRoute); isRoute && problem == nil {
			problem = checkRoute(route)
		}
	}
	return problem, nil
}

func checkRoute(route *gatewayv1.HTTPRoute) error {
	for _, parent := range route.Status.Parents {
		for _, condition := range parent.Conditions {
			isAccepted := condition.Type == string(gatewayv1.RouteConditionAccepted)
			if isAccepted && condition.Status == metav1.ConditionFalse && condition.ObservedGeneration == route.Generation {
				return reconciler.Stall(v1alpha1.ReasonRouteRefused, fmt.Sprintf(
					"Gateway %s refuses HTTPRoute %s (%s); give it a listener that allows the host and this namespace",
					parent.ParentRef.Name, route.Name, condition.Reason))
			}
		}
	}
	return nil
}
