package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

type validator struct {
	options options
	stdout  io.Writer
	stderr  io.Writer
}

// validate prints the result for one router, and reports whether it is valid.
func (v validator) validate(in input) bool {
	if len(in.errors) > 0 {
		v.printErrors(in, "", in.errors)
		return false
	}

	engineName := cmp.Or(v.options.engine, in.spec.Engine, v1alpha1.EngineMemcachedProxy)
	spec := in.spec
	spec.RoutePrefix = cmp.Or(v.options.routePrefix, spec.RoutePrefix)
	if in.source == nil && engineName == v1alpha1.EngineMemcachedProxy {
		// A bare configuration cannot name the Secret that its ssl servers need, so assume that there is one.
		spec.TLS = &v1alpha1.CacheTLS{}
	}

	config, err := route.Parse(&spec, placeholderCache)
	if err != nil {
		v.printErrors(in, "", asErrorList(err))
		return false
	}
	v.printErrors(in, "warning: ", config.Warnings)

	rendered, err := engine.For(engineName, &spec).Render(config)
	if err != nil {
		v.printErrors(in, "", asErrorList(err))
		return false
	}
	if rendered.OldProxyCaveat != "" {
		fmt.Fprintf(v.stderr, "%s: note: %s%s\n", v.options.file, in.title, rendered.OldProxyCaveat)
	}

	if config.HasMacros() {
		fmt.Fprintf(v.stdout, "%swell-formed; it has macros, so only mcrouter itself can check its routes\n", in.title)
	} else {
		fmt.Fprintf(v.stdout, "%svalid for engine %s, with digest %s\n", in.title, engineName, rendered.Digest)
	}
	return true
}

// placeholderCache stands in for a Memcached, which cannot be read without a cluster. It has the default two shards.
func placeholderCache(name string) (route.Cache, error) {
	return route.Cache{Servers: []string{"0." + name + ":11211", "1." + name + ":11211"}}, nil
}

func asErrorList(err error) route.ErrorList {
	if list, ok := errors.AsType[route.ErrorList](err); ok {
		return list
	}
	return route.ErrorList{{Message: err.Error()}}
}

// printErrors prints each error as a compiler would, after file:line:column. level is "" or "warning: ".
func (v validator) printErrors(in input, level string, errs route.ErrorList) {
	for _, err := range errs {
		if in.source != nil {
			err = in.source.locate(err)
		}

		position := v.options.file
		if err.Line > 0 {
			position += fmt.Sprintf(":%d", err.Line)
		}
		if err.Column > 0 {
			position += fmt.Sprintf(":%d", err.Column)
		}
		withoutPosition := route.Error{Path: err.Path, Message: err.Message}
		fmt.Fprintf(v.stderr, "%s: %s%s%v\n", position, level, in.title, withoutPosition)
	}
}
