package common

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// FollowDefaultImagesAnnotation makes a resource follow the controller's default images, when it is
// set to "true". Without it, a resource keeps the images that it started with.
const FollowDefaultImagesAnnotation = "flotilla.dev/follow-default-images"

// Resource is a custom resource that a Flotilla controller reconciles.
//
// +kubebuilder:object:generate=false
type Resource interface {
	metav1.Object
	runtime.Object

	// CommonStatus returns a pointer to the shared part of the resource's status.
	CommonStatus() *Status
	// Suspended reports whether the controller must leave the resource alone.
	Suspended() bool
}

// Status is the part of status that every kind has.
type Status struct {
	// observedGeneration is the generation that the conditions describe, or -1
	// before a controller has seen the resource.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// conditions include Ready, Reconciling and Stalled, as kstatus reads them.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=32
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// images are the images in use. One that the spec does not name stays as it
	// is when the controller is upgraded.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Images []Image `json:"images,omitempty"`
}

// Image records the image that one container of a resource runs.
type Image struct {
	// name is the container that runs the image.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// image is the image reference.
	// +kubebuilder:validation:MaxLength=512
	Image string `json:"image"`

	// fromSpec is true when the spec names the image, and false for a kept default.
	// +optional
	FromSpec bool `json:"fromSpec,omitempty"`
}
