package v1alpha1

// CacheTLS says where a cache or a router gets its certificate.
//
// +kubebuilder:validation:XValidation:rule="!self.?clientCertificates.orValue(false) || self.?clients.orValue(true)",fieldPath=".clientCertificates",message="cannot be asked of clients that use no TLS; remove clients: false"
type CacheTLS struct {
	// secretName names a Secret with tls.crt, tls.key and ca.crt, as cert-manager
	// writes it. A renewed certificate is used without a restart.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	SecretName string `json:"secretName"`

	// clients set to false lets clients reach the router without TLS, while it
	// still uses TLS towards servers. The default is true.
	// +optional
	Clients *bool `json:"clients,omitempty"`

	// clientCertificates admits only clients with a certificate that ca.crt signed.
	// Routers and controllers present tls.crt, which must be valid for a client too.
	// With it, a change of ca.crt replaces the pods.
	// +optional
	ClientCertificates bool `json:"clientCertificates,omitempty"`
}

// Mutual reports whether clients need a certificate. t may be nil.
func (t *CacheTLS) Mutual() bool { return t != nil && t.ClientCertificates }

// ForClients reports whether a router's clients use TLS. t may be nil.
func (t *CacheTLS) ForClients() bool { return t != nil && (t.Clients == nil || *t.Clients) }
