package document

import (
	"cmp"
	_ "embed" // For the schema.
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	openapierrors "k8s.io/kube-openapi/pkg/validation/errors"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// specSchemaJSON is the CRD's schema of the spec. cmd/shrink-crd writes it, and leaves out what is
// inside Kubernetes' own types, such as affinity.
//
//go:embed zz_generated.schema.json
var specSchemaJSON []byte

// violation is a place where a spec breaks the CRD's rules.
type violation struct {
	// path starts below the spec.
	path    string
	message string
}

// validateAgainstCRD returns what the API server would refuse in the JSON value of a spec, in a
// stable order.
func validateAgainstCRD(value any) ([]violation, error) {
	if value == nil {
		return nil, nil
	}

	violations, err := validateSchema(value)
	if err != nil {
		return nil, err
	}
	// The rules rely on the schema's types and limits.
	if len(violations) == 0 {
		violations, err = validateRules(value)
		if err != nil {
			return nil, err
		}
	}

	slices.SortFunc(violations, func(a, b violation) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.message, b.message))
	})
	return violations, nil
}

// validateSchema applies the patterns, limits and required fields, with the validator that the API
// server uses.
func validateSchema(value any) ([]violation, error) {
	var schema spec.Schema
	if err := json.Unmarshal(specSchemaJSON, &schema); err != nil {
		return nil, fmt.Errorf("reading the built-in schema: %w", err)
	}
	result := validate.NewSchemaValidator(&schema, nil, "", strfmt.Default).Validate(value)

	var violations []violation
	for _, err := range result.Errors {
		fieldErr, namesField := errors.AsType[*openapierrors.Validation](err)
		if !namesField {
			violations = append(violations, violation{message: err.Error()})
			continue
		}

		// The text is like "keystone.replicas in body should be less than or equal to 64".
		violations = append(violations, violation{
			path:    strings.TrimPrefix(fieldErr.Name, "."),
			message: strings.TrimPrefix(err.Error(), fieldErr.Name+" in body "),
		})
	}
	return violations, nil
}
