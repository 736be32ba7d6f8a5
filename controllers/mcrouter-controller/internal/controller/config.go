package controller

import (
	"context"
	"errors"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/certs"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// routerConfig is what the routers should serve.
type routerConfig struct {
	routes   route.Config
	rendered engine.Rendered
	// credentials is empty without spec.tls.
	credentials certs.Credentials
}

// prepareConfig validates the spec and everything that it names, and renders the engine's files. It writes nothing
// to the cluster. If the user has to fix something, or something is not there yet, its error is a Stall or a Wait.
func (s *scope) prepareConfig(ctx context.Context) (routerConfig, error) {
	routes, err := s.parseRoutes(ctx)
	if err != nil {
		return routerConfig{}, err
	}
	if err := s.checkImage(); err != nil {
		return routerConfig{}, err
	}

	routes.Addresses, err = shardAddresses(ctx, s.pass.Reader(), s.router.Namespace, routes.Servers())
	if err != nil {
		return routerConfig{}, err
	}
	rendered, err := s.engine.Render(routes)
	if err != nil {
		return routerConfig{}, reconciler.Stall(v1alpha1.ReasonNotSupported, err.Error())
	}

	credentials, err := s.loadCredentials(ctx, routes)
	if err != nil {
		return routerConfig{}, err
	}
	return routerConfig{routes: routes, rendered: rendered, credentials: credentials}, nil
}

func (s *scope) parseRoutes(ctx context.Context) (route.Config, error) {
	files, err := s.readImportableFiles(ctx)
	if err != nil {
		return route.Config{}, err
	}

	// During a change of hashing, the spec is ahead of what the routers may serve.
	spec := s.router.Spec
	spec.Hashing = s.router.Status.Hashing
	routes, err := route.Parse(&spec, route.Sources{
		Cache:  func(name string) (route.Cache, error) { return s.resolveCache(ctx, name) },
		Import: files.read,
	})
	if _, isInvalid := errors.AsType[route.ErrorList](err); isInvalid {
		return route.Config{}, reconciler.Stall(common.ReasonInvalidSpec, err.Error())
	}
	if err != nil {
		return route.Config{}, err
	}

	if err := checkReplicatedRoutes(s.router.Mcrouter, routes); err != nil {
		return route.Config{}, reconciler.Stall(common.ReasonInvalidSpec, err.Error())
	}
	return routes, nil
}

// loadCredentials reads and validates the Secret of spec.tls, if there is one.
func (s *scope) loadCredentials(ctx context.Context, routes route.Config) (certs.Credentials, error) {
	tls := s.router.Spec.TLS
	if tls == nil {
		return certs.Credentials{}, nil
	}
	s.pass.RequeueAfter(requeueUnwatched)

	secret := client.ObjectKey{Namespace: s.router.Namespace, Name: tls.SecretName}
	credentials, err := certs.Load(ctx, s.pass.Reader(), secret, certs.Requirements{
		Serving:   tls.ForClients(),
		Mutual:    tls.Mutual(),
		Verifying: hasTLSServer(routes),
	})
	if err == nil {
		return credentials, nil
	}

	routersHaveCertificate := s.live.exists() && s.live.hasTLS(tls)
	if reconciler.IsFailure(err) || !routersHaveCertificate {
		return certs.Credentials{}, err
	}

	// The routers keep the certificate that they have, so a change of pools does not have to wait for the Secret.
	s.pass.ReportError(err)
	credentials.ClientAuthority = s.live.clientCA()
	return credentials, nil
}

func hasTLSServer(routes route.Config) bool {
	return slices.ContainsFunc(routes.UsedPools(), func(pool *route.Pool) bool {
		return slices.ContainsFunc(pool.Servers, route.Server.TLS)
	})
}
