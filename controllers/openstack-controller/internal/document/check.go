package document

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// checkSpec checks the decoded value of a spec, first as the API server would and then as the
// controller would, and returns it as a struct. specPath is where the spec is in its document.
func checkSpec(value any, specPath string, found *findings) (v1alpha1.OpenStackSpec, error) {
	violations, err := validateAgainstCRD(value)
	if err != nil {
		return v1alpha1.OpenStackSpec{}, err
	}
	for _, violation := range violations {
		found.addFaultAtPath(joinPath(specPath, violation.path), violation.message)
	}
	// The controller's checks rely on the CRD's.
	if err := found.err(); err != nil {
		return v1alpha1.OpenStackSpec{}, err
	}

	var spec v1alpha1.OpenStackSpec
	if err := convert(value, &spec); err != nil {
		return v1alpha1.OpenStackSpec{}, err
	}

	for _, fault := range service.Validate(&spec) {
		found.addFaultAtPath(joinPath(specPath, fault.Path), fault.Message)
	}
	addServiceWarnings(&spec, found)
	checkBackups(&spec, specPath, found)
	return spec, found.err()
}

// convert stores a JSON value in the struct that target points to.
func convert(value, target any) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding the document as JSON: %w", err)
	}
	if err := json.Unmarshal(encoded, target); err != nil {
		return fmt.Errorf("decoding the document: %w", err)
	}
	return nil
}

func addServiceWarnings(spec *v1alpha1.OpenStackSpec, found *findings) {
	for _, wanted := range service.Wanted(spec) {
		if wanted.Warnings == nil {
			continue
		}
		for _, warning := range wanted.Warnings(spec) {
			found.addWarning(warning)
		}
	}
}

func checkBackups(spec *v1alpha1.OpenStackSpec, specPath string, found *findings) {
	for _, fault := range service.BackupFaults(spec) {
		// The predecessor supported more kinds of storage, and a cloud that uses one is still worth running.
		if strings.HasSuffix(fault.Path, ".url") {
			found.addWarning("no backup is taken, since " + fault.Path + " " + fault.Message)
			continue
		}
		found.addFaultAtPath(joinPath(specPath, fault.Path), fault.Message)
	}
}
