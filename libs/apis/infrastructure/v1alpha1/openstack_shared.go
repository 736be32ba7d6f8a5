package v1alpha1

import "k8s.io/apimachinery/pkg/api/resource"

// ObjectName is the name of a Kubernetes object.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
type ObjectName string

// SecretKey is one key of a Secret in the resource's namespace.
type SecretKey struct {
	// name is the Secret's name.
	Name ObjectName `json:"name"`

	// key is the key that holds the value. Its default depends on the field that refers to the Secret.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	Key string `json:"key,omitempty"`
}

// Volume describes a PersistentVolumeClaim. The claim is kept when its resource is deleted.
type Volume struct {
	// size is the size of the volume. Raising it expands the volume, and lowering it is refused.
	// +optional
	// +kubebuilder:validation:XValidation:rule="type(self) == int ? self > 0 : quantity(self).isGreaterThan(quantity('0'))",message="must be more than 0"
	Size *resource.Quantity `json:"size,omitempty"`

	// storageClassName names the volume's StorageClass. It cannot be changed once the claim is bound.
	// +optional
	StorageClassName ObjectName `json:"storageClassName,omitempty"`
}
