package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// runner runs a subcommand for each router of a file.
type runner struct {
	options options
	stdout  io.Writer
	stderr  io.Writer
}

// parse returns a router's spec with the options applied, and what it routes. It prints any errors, and then reports
// false.
func (r runner) parse(in input) (v1alpha1.McrouterSpec, route.Config, bool) {
	spec := in.spec
	if len(in.errors) > 0 {
		r.printErrors(in, "", in.errors)
		return spec, route.Config{}, false
	}

	spec.Engine = cmp.Or(r.options.engine, spec.Engine, v1alpha1.EngineMemcachedProxy)
	spec.RoutePrefix = cmp.Or(r.options.routePrefix, spec.RoutePrefix)
	spec.ConfigParams = labels.Merge(spec.ConfigParams, r.options.params)
	if spec.Engine == v1alpha1.EngineMcrouter {
		spec.Hashing = v1alpha1.HashingMcrouter
	} else if in.source == nil {
		// A bare configuration cannot name the Secret that its ssl servers need, so assume that there is one.
		spec.TLS = &v1alpha1.CacheTLS{}
	}

	config, err := route.Parse(&spec, route.Sources{Cache: r.placeholderCache, Import: in.readImport})
	if err != nil {
		r.printErrors(in, "", asErrorList(err))
		return spec, route.Config{}, false
	}
	r.printErrors(in, "warning: ", config.Warnings)
	return spec, config, true
}

// placeholderCache stands in for a Memcached, which cannot be read without a cluster.
func (r runner) placeholderCache(name string) (route.Cache, error) {
	cache := route.Cache{Hashing: v1alpha1.HashingMcrouter}
	for position := range r.options.shards {
		cache.Servers = append(cache.Servers, fmt.Sprintf("memcached-%s-%d.memcached-%[1]s:11211", name, position))
	}
	return cache, nil
}

func asErrorList(err error) route.ErrorList {
	if list, ok := errors.AsType[route.ErrorList](err); ok {
		return list
	}
	return route.ErrorList{{Message: err.Error()}}
}

// printErrors prints each error as a compiler would, after file:line:column. level is "" or "warning: ".
func (r runner) printErrors(in input, level string, errs route.ErrorList) {
	for _, err := range errs {
		if in.source != nil {
			err = in.source.locate(err)
		}

		position := cmp.Or(err.File, r.options.file)
		if err.Line > 0 {
			position += fmt.Sprintf(":%d", err.Line)
		}
		if err.Column > 0 {
			position += fmt.Sprintf(":%d", err.Column)
		}
		withoutPosition := route.Error{Path: err.Path, Message: err.Message}
		fmt.Fprintf(r.stderr, "%s: %s%s%v\n", position, level, in.title, withoutPosition)
	}
}
