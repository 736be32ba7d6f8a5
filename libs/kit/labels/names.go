package labels

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// The longest names that children can have.
const (
	// MaxServiceName is the length of a DNS label.
	MaxServiceName = validation.DNS1035LabelMaxLength
	// MaxStatefulSetName leaves room for the hash that Kubernetes appends to the name to make the
	// pods' revision label. The API server accepts a longer name, but that StatefulSet gets no pods.
	MaxStatefulSetName = 52
)

// CheckName returns an error if the name of a child is longer than limit, or has a dot. Our CRDs
// refuse a resource whose name leads to that, but a predecessor's CRD may have accepted one.
func CheckName(child string, limit int) error {
	if len(child) > limit {
		return fmt.Errorf("metadata.name is %d characters too long for its child %q", len(child)-limit, child)
	}
	if strings.Contains(child, ".") {
		return fmt.Errorf("metadata.name has a dot, which its child %q cannot have", child)
	}
	return nil
}
