package labels

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	// MaxServiceName is the length of a DNS label.
	MaxServiceName = validation.DNS1035LabelMaxLength
	// MaxStatefulSetName leaves room for the hash that Kubernetes appends to make
	// the pods' revision label. A longer name is accepted, but gets no pods.
	MaxStatefulSetName = 52
)

// CheckName says why a child's name is unusable. The CRDs refuse such names, so
// this matters only for resources stored before they did.
func CheckName(child string, limit int) error {
	switch {
	case len(child) > limit:
		return fmt.Errorf("metadata.name is %d characters too long for its child %q", len(child)-limit, child)
	case strings.Contains(child, "."):
		return fmt.Errorf("metadata.name has a dot, which its child %q cannot have", child)
	}
	return nil
}
