package v1alpha1

// Host is a DNS name.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type Host string

// IngressSettings are what every Ingress takes. It always has TLS, from Secret
// <service>-tls unless tlsSecretName names another.
//
// +kubebuilder:validation:XValidation:rule="[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1",message="set at most one of issuer, clusterIssuer and tlsSecretName"
type IngressSettings struct {
	// className names the IngressClass.
	// +optional
	ClassName ObjectName `json:"className,omitempty"`

	// annotations are added to the Ingress.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// issuer names the cert-manager Issuer of the certificate.
	// +optional
	Issuer ObjectName `json:"issuer,omitempty"`

	// clusterIssuer names the cert-manager ClusterIssuer of the certificate.
	// +optional
	ClusterIssuer ObjectName `json:"clusterIssuer,omitempty"`

	// tlsSecretName names a Secret with a certificate of your own, which nothing then overwrites.
	// +optional
	TLSSecretName ObjectName `json:"tlsSecretName,omitempty"`
}

// Ingress publishes one API or site.
type Ingress struct {
	// host is the public name, which goes into the catalog.
	Host Host `json:"host"`

	// additionalHosts lead to the same place.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	AdditionalHosts []Host `json:"additionalHosts,omitempty"`

	IngressSettings `json:",inline"`
}

// HeatIngress publishes Heat's APIs.
type HeatIngress struct {
	// host holds the public names.
	Host HeatHosts `json:"host"`

	IngressSettings `json:",inline"`
}

// HeatHosts are the public names of Heat's APIs.
type HeatHosts struct {
	// api is the name of the orchestration API.
	API Host `json:"api"`

	// api-cfn is the name of the CloudFormation API.
	CFN Host `json:"api-cfn"`
}

// NovaIngress publishes Nova's API and consoles.
type NovaIngress struct {
	// host holds the public names.
	Host NovaHosts `json:"host"`

	IngressSettings `json:",inline"`
}

// NovaHosts are the public names of Nova.
type NovaHosts struct {
	// api is the name of the compute API.
	API Host `json:"api"`

	// vnc is the name of the console proxy.
	// +optional
	VNC Host `json:"vnc,omitempty"`
}
