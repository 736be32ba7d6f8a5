package document

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// compiledRules compiles on first use, so that a controller with no ConfigMap to import does not hold the rules.
var compiledRules = sync.OnceValues(compileRules)

// bracketsToDots turns settings[token] into settings.token. The rules apply inside maps, and never inside lists.
var bracketsToDots = strings.NewReplacer("[", ".", "]", "")

// validateRules applies the CRD's CEL rules to the JSON value of a spec, as the API server does to a new resource.
func validateRules(value any) ([]violation, error) {
	rules, err := compiledRules()
	if err != nil {
		return nil, err
	}

	// The budget limits the time that the rules can take.
	fieldErrs, _ := rules.Validate(context.Background(), nil, nil, value, nil, celconfig.RuntimeCELCostBudget)

	var violations []violation
	for _, fieldErr := range fieldErrs {
		// An error about the whole spec has this in place of a path.
		path := strings.TrimPrefix(fieldErr.Field, "<nil>")
		violations = append(violations, violation{path: bracketsToDots.Replace(path), message: fieldErr.Detail})
	}
	return violations, nil
}

func compileRules() (*cel.Validator, error) {
	var published apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(specSchemaJSON, &published); err != nil {
		return nil, fmt.Errorf("reading the built-in schema: %w", err)
	}

	var internal apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&published, &internal, nil)
	if err != nil {
		return nil, fmt.Errorf("converting the built-in schema: %w", err)
	}
	structural, err := schema.NewStructural(&internal)
	if err != nil {
		return nil, fmt.Errorf("preparing the built-in schema for its rules: %w", err)
	}

	const isResourceRoot = false
	return cel.NewValidator(structural, isResourceRoot, celconfig.PerCallLimit), nil
}
