package v1alpha1

// MemcachedMode is how a cache places keys on its shards.
//
// +kubebuilder:validation:Enum=Sharded;Replicated
type MemcachedMode string

const (
	// ModeSharded keeps each key on one shard.
	ModeSharded MemcachedMode = "Sharded"
	// ModeReplicated keeps each key on every shard.
	ModeReplicated MemcachedMode = "Replicated"
)

// MemcachedLayout is all that decides where a key lives.
type MemcachedLayout struct {
	// shards is the number of servers. It is 0 while the router still uses a
	// predecessor's Deployment.
	Shards int32 `json:"shards"`

	// mode is how keys are placed on them.
	Mode MemcachedMode `json:"mode"`

	// engine is the engine that the router's spec names, if any.
	// +optional
	Engine Engine `json:"engine,omitempty"`
}

// ResizeStep is how far a resize has come.
//
// +kubebuilder:validation:Enum=Preparing;Publishing;Flushing
type ResizeStep string

const (
	// ResizePreparing waits for the new layout's shards, and flushes them.
	ResizePreparing ResizeStep = "Preparing"
	// ResizePublishing waits until every router proves the new layout.
	ResizePublishing ResizeStep = "Publishing"
	// ResizeFlushing removes what routers wrote while they disagreed.
	ResizeFlushing ResizeStep = "Flushing"
)

// MemcachedResize is a change of layout, recorded so that it resumes after a crash.
type MemcachedResize struct {
	// step is how far it has come.
	Step ResizeStep `json:"step"`

	// to is the layout that it leads to.
	To MemcachedLayout `json:"to"`

	// pods is the number of shards that some router may still use.
	Pods int32 `json:"pods"`

	// kept is the number of shards, from the first on, that need no flush.
	// +optional
	Kept int32 `json:"kept,omitempty"`

	// published is true once routers may disagree. From then on the resize runs to
	// its end, even if the spec goes back.
	// +optional
	Published bool `json:"published,omitempty"`

	// takeover is true when it ends by deleting a predecessor's Deployment.
	// +optional
	Takeover bool `json:"takeover,omitempty"`
}

// MemcachedRevisions lists the StatefulSet's revisions that were made from the same settings.
type MemcachedRevisions struct {
	// settings is a digest of all that goes into a shard, apart from the number of shards.
	// +kubebuilder:validation:MaxLength=64
	Settings string `json:"settings"`

	// names are the latest revisions with those settings.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Names []string `json:"names,omitempty"`
}
