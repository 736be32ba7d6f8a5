// Package access works out how to reach the source and the destination of a replication, from its
// spec and from the Secrets and ArangoDeployments that the spec names. Start at [Resolver.Resolve].
package access

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/lifecycle"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	"github.com/flotilla/flotilla/libs/apis/common"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// The fields of the spec, as messages name them.
const (
	sourceField      = "spec.source"
	destinationField = "spec.destination"
)

// Resolver reads the objects that one resource refers to.
type Resolver struct {
	// Reader reads from the API server.
	Reader    client.Reader
	Namespace string
	Secrets   *secrets.Cache
}

// Resolve returns the two datacenters of spec. One that cannot be used has a Problem, and still has
// the endpoints that could be worked out, so that its replication can be recognised.
//
// It repeats the validation of the CRD, because kube-arangodb's CRD stored resources without any.
func (r Resolver) Resolve(ctx context.Context, spec *replicationv1.Spec) (source, destination lifecycle.Datacenter) {
	// A change to a Secret that the spec no longer names should not cause a poll.
	r.Secrets.MarkUnused()

	source = r.resolveDatacenter(ctx, sourceField, spec.Source)
	destination = r.resolveDatacenter(ctx, destinationField, spec.Destination)

	if source.Problem == nil && syncmaster.Overlap(source.Endpoints, destination.Endpoints) {
		source.Problem = invalidSpec(
			"spec.source and spec.destination have an address in common; a cluster cannot copy itself")
	}
	return source, destination
}

func (r Resolver) resolveDatacenter(
	ctx context.Context, field string, spec replicationv1.Datacenter,
) lifecycle.Datacenter {
	names := secretNames{
		user:    string(spec.Auth.UserSecretName),
		keyfile: string(spec.Auth.KeyfileSecretName),
		ca:      string(spec.TLS.CASecretName),
	}

	var datacenter lifecycle.Datacenter
	if spec.DeploymentName == "" {
		datacenter.Endpoints, datacenter.Problem = normalizeEndpoints(field, spec.MasterEndpoint)
	} else {
		found := r.readDeployment(ctx, field, string(spec.DeploymentName))
		datacenter.Endpoints = found.endpoints
		datacenter.Problem = found.problem
		datacenter.DeploymentGone = found.gone
		names.jwt = found.jwtSecretName
		names.ca = found.caSecretName
	}
	if datacenter.Problem != nil {
		return datacenter
	}

	datacenter.InsecureSkipVerify = spec.TLS.InsecureSkipVerify
	datacenter.Problem = r.loadCredentials(ctx, field, names, &datacenter.Config)
	return datacenter
}

// normalizeEndpoints stops at the first invalid URL, and returns those before it with the problem.
func normalizeEndpoints(field string, urls []string) ([]string, *lifecycle.Problem) {
	if len(urls) == 0 {
		return nil, invalidSpec("%s needs deploymentName or masterEndpoint", field)
	}

	var endpoints []string
	for i, url := range urls {
		endpoint, err := syncmaster.NormalizeURL(url)
		if err != nil {
			return endpoints, invalidSpec("%s.masterEndpoint[%d] %s", field, i, err)
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

func invalidSpec(format string, args ...any) *lifecycle.Problem {
	return &lifecycle.Problem{Reason: common.ReasonInvalidSpec, Message: fmt.Sprintf(format, args...)}
}

// failedRead is the problem of a request to the API server that failed.
func failedRead(err error) *lifecycle.Problem {
	return &lifecycle.Problem{Reason: common.ReasonRetrying, Message: err.Error(), Transient: true}
}
