package access

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

const syncmasterPort = 8629

// deploymentKind is kube-arangodb's kind for an ArangoDB cluster.
var deploymentKind = schema.GroupVersionKind{Group: "database.arangodb.com", Version: "v1", Kind: "ArangoDeployment"}

// deployment is what an ArangoDeployment says about its syncmasters.
type deployment struct {
	endpoints     []string
	jwtSecretName string
	caSecretName  string

	problem *lifecycle.Problem
	// gone is true if the ArangoDeployment is missing or is being deleted.
	gone bool
}

func (r Resolver) readDeployment(ctx context.Context, field, name string) deployment {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(deploymentKind)
	if err := r.Reader.Get(ctx, client.ObjectKey{Namespace: r.Namespace, Name: name}, object); err != nil {
		return r.unreadableDeployment(field, name, err)
	}

	spec := effectiveSpec(object)
	endpoint, err := syncmaster.NormalizeURL(r.serviceURL(name, stringField(spec, "ClusterDomain")))
	if err != nil {
		problem := invalidSpec("%s.deploymentName: the ClusterDomain of ArangoDeployment %s is no domain", field, name)
		return deployment{problem: problem}
	}

	found := deployment{
		endpoints:     []string{endpoint},
		jwtSecretName: cmp.Or(stringField(spec, "sync", "auth", "jwtSecretName"), name+"-sync-jwt"),
		caSecretName:  cmp.Or(stringField(spec, "sync", "tls", "caSecretName"), name+"-sync-ca"),
	}
	syncEnabled, _, _ := unstructured.NestedBool(spec, "sync", "enabled")
	switch {
	case object.GetDeletionTimestamp() != nil:
		found.markGone("%s.deploymentName: ArangoDeployment %s is being deleted", field, name)
	case !syncEnabled:
		found.problem = &lifecycle.Problem{
			Reason: replicationv1.ReasonSyncDisabled,
			Message: fmt.Sprintf("%s.deploymentName: ArangoDeployment %s has no syncmasters; set its spec.sync.enabled",
				field, name),
		}
	}
	return found
}

// unreadableDeployment describes an ArangoDeployment whose read failed with err.
func (r Resolver) unreadableDeployment(field, name string, err error) deployment {
	// Its cluster domain is unknown. The two usual URLs are enough to recognise its replication.
	guessed := deployment{endpoints: []string{r.serviceURL(name, ""), r.serviceURL(name, "cluster.local")}}

	switch {
	case meta.IsNoMatchError(err):
		guessed.markGone("%s.deploymentName is %s, but the ArangoDeployment CRD is missing; "+
			"install kube-arangodb 1.4.3 or older, or use masterEndpoint", field, name)
	case apierrors.IsNotFound(err):
		guessed.markGone("%s.deploymentName: ArangoDeployment %s does not exist; create it", field, name)
	default:
		guessed.problem = failedRead(fmt.Errorf("reading ArangoDeployment %s: %w", name, err))
	}
	return guessed
}

func (d *deployment) markGone(format string, args ...any) {
	d.gone = true
	d.problem = &lifecycle.Problem{Reason: replicationv1.ReasonDeploymentMissing, Message: fmt.Sprintf(format, args...)}
}

// serviceURL returns the URL of the Service that kube-arangodb creates for a deployment's syncmasters.
func (r Resolver) serviceURL(name, clusterDomain string) string {
	host := fmt.Sprintf("%s-sync.%s.svc", name, r.Namespace)
	if clusterDomain != "" {
		host += "." + clusterDomain
	}
	return fmt.Sprintf("https://%s:%d", host, syncmasterPort)
}

// effectiveSpec prefers the spec that kube-arangodb has accepted, which has its defaults filled in.
func effectiveSpec(object *unstructured.Unstructured) map[string]any {
	accepted, _, _ := unstructured.NestedMap(object.Object, "status", "accepted-spec")
	if len(accepted) > 0 {
		return accepted
	}
	spec, _, _ := unstructured.NestedMap(object.Object, "spec")
	return spec
}

// stringField returns "" for a field that is missing or is not a string.
func stringField(spec map[string]any, path ...string) string {
	value, _, _ := unstructured.NestedString(spec, path...)
	return value
}
