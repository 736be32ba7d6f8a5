package cli

import (
	"fmt"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/engine"
)

// validate prints the result for one router, and reports whether it is valid.
func (r runner) validate(in input) bool {
	spec, config, ok := r.parse(in)
	if !ok {
		return false
	}

	rendered, err := engine.For(spec.Engine, &spec).Render(config)
	if err != nil {
		r.printErrors(in, "", asErrorList(err))
		return false
	}
	if rendered.OldProxyCaveat != "" {
		fmt.Fprintf(r.stderr, "%s: note: %s%s\n", r.options.file, in.title, rendered.OldProxyCaveat)
	}

	fmt.Fprintf(r.stdout, "%svalid for engine %s, with digest %s\n", in.title, spec.Engine, rendered.Digest)
	return true
}
