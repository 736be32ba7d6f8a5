package v1alpha1

// Host is a DNS name.
//
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type Host string

// IngressSettings are the fields that all ingress sections share. An Ingress always has TLS. Its
// certificate is in the Secret <service>-tls, unless tlsSecretName names another.
//
// +kubebuilder:validation:XValidation:rule="[has(self.issuer), has(self.clusterIssuer), has(self.tlsSecretName)].filter(given, given).size() <= 1",message="set at most one of issuer, clusterIssuer and tlsSecretName"
// +kubebuilder:validation:XValidation:rule="!has(self.gateway) || !(has(self.className) || has(self.issuer) || has(self.clusterIssuer) || has(self.tlsSecretName))",fieldPath=".gateway",message="has its own class and certificate; remove className, issuer, clusterIssuer and tlsSecretName"
type IngressSettings struct {
	// gateway publishes the hosts through a Gateway, with HTTPRoutes in place of the Ingress.
	// +optional
	Gateway *GatewayRef `json:"gateway,omitempty"`

	// className names the IngressClass.
	// +optional
	ClassName ObjectName `json:"className,omitempty"`

	// annotations are added to the Ingress, or to the HTTPRoutes.
	// +optional
	// +kubebuilder:validation:MaxProperties=64
	Annotations map[string]string `json:"annotations,omitempty"`

	// issuer names the cert-manager Issuer that issues the certificate.
	// +optional
	Issuer ObjectName `json:"issuer,omitempty"`

	// clusterIssuer names the cert-manager ClusterIssuer that issues the certificate.
	// +optional
	ClusterIssuer ObjectName `json:"clusterIssuer,omitempty"`

	// tlsSecretName names a Secret with a certificate of your own. It is never overwritten.
	// +optional
	TLSSecretName ObjectName `json:"tlsSecretName,omitempty"`
}

// GatewayRef names a Gateway of the Gateway API. It must have an HTTPS listener for the hosts.
type GatewayRef struct {
	// name is the Gateway's name.
	Name ObjectName `json:"name"`

	// namespace is the Gateway's namespace. The default is the cloud's.
	// +optional
	Namespace ObjectName `json:"namespace,omitempty"`

	// sectionName names one listener. By default the routes attach to all that allow them.
	// +optional
	SectionName ObjectName `json:"sectionName,omitempty"`
}

// Ingress publishes one API or web site outside the cluster.
type Ingress struct {
	// host is the public host name. An API's public endpoint in the catalog uses it.
	Host Host `json:"host"`

	// additionalHosts are further host names for the same API or site.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	AdditionalHosts []Host `json:"additionalHosts,omitempty"`

	IngressSettings `json:",inline"`
}

// HeatIngress publishes Heat's APIs.
type HeatIngress struct {
	// host holds the public host names.
	Host HeatHosts `json:"host"`

	IngressSettings `json:",inline"`
}

// HeatHosts are the public host names of Heat's APIs.
type HeatHosts struct {
	// api is the host name of the orchestration API.
	API Host `json:"api"`

	// api-cfn is the host name of the CloudFormation API.
	CFN Host `json:"api-cfn"`
}

// NovaIngress publishes Nova's API and consoles.
type NovaIngress struct {
	// host holds the public host names.
	Host NovaHosts `json:"host"`

	IngressSettings `json:",inline"`
}

// NovaHosts are the public host names of Nova's API and consoles.
type NovaHosts struct {
	// api is the host name of the compute API.
	API Host `json:"api"`

	// vnc is the host name of the console proxy.
	// +optional
	VNC Host `json:"vnc,omitempty"`
}
