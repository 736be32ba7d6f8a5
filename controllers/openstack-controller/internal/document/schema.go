package document

import (
	_ "embed" // For the schema.
	"encoding/json"
	"errors"
	"slices"
	"strings"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
)

// schema is the CRD's schema of the spec, down to where Kubernetes' own types begin.
// cmd/shrink-crd writes it.
//
//go:embed zz_generated.schema.json
var schema []byte

// checkSchema applies the CRD's patterns, limits and required fields.
func checkSchema(value any) (faults []service.Fault) {
	if value == nil {
		return nil
	}
	var rules spec.Schema
	if err := json.Unmarshal(schema, &rules); err != nil {
		return []service.Fault{{Message: "the built-in schema is broken: " + err.Error()}}
	}
	for _, err := range validate.NewSchemaValidator(&rules, nil, "", strfmt.Default).Validate(value).Errors {
		fault := service.Fault{Message: err.Error()}
		var named *openapierrors.Validation
		if errors.As(err, &named) {
			fault = service.Fault{Path: strings.TrimPrefix(named.Name, "."), Message: strings.TrimPrefix(err.Error(), named.Name+" in body ")}
		}
		faults = append(faults, fault)
	}
	slices.SortFunc(faults, func(a, b service.Fault) int { return strings.Compare(a.Error(), b.Error()) })
	return faults
}
