package api

// The reasons for which a Website is not Ready.
const (
	// ReasonServersNotReady means that the Deployment has not finished its rollout.
	ReasonServersNotReady = "ServersNotReady"
	// ReasonPageNotServed means that a pod does not answer with spec.page.
	ReasonPageNotServed = "PageNotServed"
)
