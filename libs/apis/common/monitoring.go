package common

import corev1 "k8s.io/api/core/v1"

// Monitoring controls the PodMonitor and PrometheusRule of a resource.
type Monitoring struct {
	// enabled set to false leaves both out. By default they are written whenever
	// their CRDs exist and the exporter runs.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// labels are added to both, for a Prometheus that selects by label.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Labels map[string]string `json:"labels,omitempty"`
}

// On reports whether the PodMonitor and PrometheusRule are wanted, which they are by default.
func (m Monitoring) On() bool {
	return m.Enabled == nil || *m.Enabled
}

// Exporter adjusts the metrics sidecar.
type Exporter struct {
	// enabled says whether the sidecar runs. Changing it restarts the pods.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// image is the sidecar's image. Unset, the resource keeps the controller's
	// default from when it started; see status.images.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	// +kubebuilder:validation:Pattern=`^\S*$`
	Image string `json:"image,omitempty"`

	// imagePullPolicy says when the kubelet pulls the image.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	ImagePullPolicy corev1.PullPolicy `json:"imagePullPolicy,omitempty"`

	// resources override the sidecar's default requests and limits, one by one.
	// +optional
	Resources *corev1.ResourceRequirements `json:"resources,omitempty"`
}

// On reports whether the sidecar is wanted, which it is by default.
func (e Exporter) On() bool {
	return e.Enabled == nil || *e.Enabled
}
