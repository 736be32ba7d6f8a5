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

// MemcachedLayout is everything that decides which shard holds a key.
type MemcachedLayout struct {
	// shards is the number of servers. It is 0 while the router still uses the
	// Deployment that openstack-operator made.
	Shards int32 `json:"shards"`

	// mode is how keys are placed on the servers.
	Mode MemcachedMode `json:"mode"`

	// engine is the engine that the router's spec names, if any.
	// +optional
	Engine Engine `json:"engine,omitempty"`

	// hashing is the hashing that the router's spec names. With none, engine
	// memcached-proxy uses Jump.
	// +optional
	Hashing Hashing `json:"hashing,omitempty"`
}

// ResizeStep is a step of a resize.
//
// +kubebuilder:validation:Enum=Preparing;Mirroring;Copying;Publishing;Settling;Cleaning;Flushing
type ResizeStep string

const (
	// ResizePreparing waits for the new layout's shards, and flushes them.
	ResizePreparing ResizeStep = "Preparing"
	// ResizeMirroring waits until every router deletes from the new layout each key that it changes.
	ResizeMirroring ResizeStep = "Mirroring"
	// ResizeCopying copies the keys that move to their new shards.
	ResizeCopying ResizeStep = "Copying"
	// ResizePublishing waits until every router serves the new layout.
	ResizePublishing ResizeStep = "Publishing"
	// ResizeSettling waits until no router uses the other layout any longer.
	ResizeSettling ResizeStep = "Settling"
	// ResizeCleaning deletes the copies that the keys have left behind.
	ResizeCleaning ResizeStep = "Cleaning"
	// ResizeFlushing flushes the shards again, to remove what routers wrote while they disagreed.
	ResizeFlushing ResizeStep = "Flushing"
)

// MemcachedResize is a change of layout, recorded so that it resumes after a crash.
type MemcachedResize struct {
	// step is the current step.
	Step ResizeStep `json:"step"`

	// to is the layout that the resize leads to.
	To MemcachedLayout `json:"to"`

	// mirror is a layout from which routers delete each key that they change. It is
	// the new layout until that is published, and then the old one.
	// +optional
	Mirror *MemcachedLayout `json:"mirror,omitempty"`

	// pods is the number of shards to run, which covers every layout that a router may use.
	Pods int32 `json:"pods"`

	// kept is the number of shards, counted from the first, that need no flush.
	// +optional
	Kept int32 `json:"kept,omitempty"`

	// published is true once routers have been given the new layout. From then on the
	// resize has to finish, even if the spec is changed back.
	// +optional
	Published bool `json:"published,omitempty"`

	// takeover is true if the resize ends by deleting the Deployment that openstack-operator made.
	// +optional
	Takeover bool `json:"takeover,omitempty"`
}

// MemcachedRevisions lists the StatefulSet's revisions that were made from the same settings.
type MemcachedRevisions struct {
	// settings is a digest of everything that goes into a shard's pod, except the number of shards.
	// +kubebuilder:validation:MaxLength=64
	Settings string `json:"settings"`

	// names are the latest revisions with those settings.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=16
	Names []string `json:"names,omitempty"`
}
