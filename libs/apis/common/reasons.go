package common

// The condition types of every kind. The first three mean what kstatus takes them to mean.
const (
	// Ready is true when the service answered as the current spec asks.
	Ready = "Ready"
	// Reconciling is true while the controller expects to reach Ready without help.
	Reconciling = "Reconciling"
	// Stalled is true when a person has to act. Its message says how.
	Stalled = "Stalled"
	// Monitored is true when the PodMonitor and PrometheusRule are in place.
	Monitored = "Monitored"
)

// The reasons that the library gives for Ready, Reconciling and Stalled.
const (
	// ReasonReady means that the resource is as its spec asks.
	ReasonReady = "Ready"
	// ReasonRetrying means that reconciling failed with an error, and is tried again with backoff.
	ReasonRetrying = "Retrying"
	// ReasonSuspended means that spec.suspend is set, so nothing is checked.
	ReasonSuspended = "Suspended"
	// ReasonNameTaken means that someone else's object has the name of a child.
	ReasonNameTaken = "NameTaken"
	// ReasonReplacingChild means that a child is being deleted, and is created again once it is gone.
	ReasonReplacingChild = "ReplacingChild"
	// ReasonChildRefused means that the API server rejects a child as invalid.
	ReasonChildRefused = "ChildRefused"
	// ReasonPodCannotBeMade means that a workload cannot create a pod, for example because of a quota.
	ReasonPodCannotBeMade = "PodCannotBeMade"
	// ReasonPodCannotBeScheduled means that a pod fits on no node, or that its claim gets no volume.
	ReasonPodCannotBeScheduled = "PodCannotBeScheduled"
	// ReasonPodCannotStart means that a pod cannot mount a volume, or pull, create or run a container.
	ReasonPodCannotStart = "PodCannotStart"
	// ReasonTLSSecretUnfit means that the Secret of spec.tls is missing or has no usable certificate.
	ReasonTLSSecretUnfit = "TLSSecretUnfit"
)

// The reasons of the Monitored condition.
const (
	// ReasonApplied means that the monitoring objects are in place.
	ReasonApplied = "Applied"
	// ReasonDisabled means that the spec turns monitoring or the exporter off.
	ReasonDisabled = "Disabled"
	// ReasonCRDsMissing means that the CRDs of prometheus-operator are not installed.
	ReasonCRDsMissing = "CRDsMissing"
)

// The reasons of the events that the library records.
const (
	// ReasonRepaired means that someone changed a child, and the controller changed it back.
	ReasonRepaired = "Repaired"
	// ReasonRecreating means that a StatefulSet is replaced, without its pods, to change an immutable field.
	ReasonRecreating = "Recreating"
	// ReasonFinalizerAbandoned means that clean-up timed out, and the finalizer was removed anyway.
	ReasonFinalizerAbandoned = "FinalizerAbandoned"
)

// The reasons that several controllers give.
const (
	// ReasonInvalidSpec means that the spec has a mistake that the CRD's schema did not catch.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonSecretMissing means that a Secret that the resource needs does not exist.
	ReasonSecretMissing = "SecretMissing"
	// ReasonSecretInvalid means that a Secret lacks a key, or has an unusable value in it.
	ReasonSecretInvalid = "SecretInvalid"
	// ReasonDataMissing means that stored data is gone, and the controller will not start empty in its place.
	ReasonDataMissing = "DataMissing"
	// ReasonConflict means that something else already manages what the resource asks for.
	ReasonConflict = "Conflict"
	// ReasonCacheNotInstalled means that the resource needs a cache or router whose CRD is not installed.
	ReasonCacheNotInstalled = "CacheNotInstalled"
	// ReasonRenewingCertificate means that a pod has not loaded the current certificate yet.
	ReasonRenewingCertificate = "RenewingCertificate"
	// ReasonRouterUnreachable means that a router does not answer the controller.
	ReasonRouterUnreachable = "RouterUnreachable"
)
