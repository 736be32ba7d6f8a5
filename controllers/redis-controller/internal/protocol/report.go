package protocol

// Report is what an agent serves at ReportPath.
type Report struct {
	// Protocol is the agent's Version. An agent of version 0 acknowledges even settings that it does not know.
	Protocol int `json:"protocol,omitempty"`
	// RunID identifies the server process that the report describes. It is empty until the agent has configured that.
	RunID string `json:"runID,omitempty"`
	// Users is true when the server is recent enough to have ACL users.
	Users bool `json:"users"`
	// Revision identifies the settings that the agent last understood and applied.
	Revision string `json:"revision,omitempty"`
	// Rejected names the settings that the server refuses.
	Rejected []string `json:"rejected,omitempty"`
	// Reasons says why, for each of those.
	Reasons map[string]string `json:"reasons,omitempty"`
	// RefusedRules gives the server's reason for each user whose rules it refuses.
	RefusedRules map[string]string `json:"refusedRules,omitempty"`
	// TLSRefusal says why the server could not use TLS with the newest credentials.
	TLSRefusal string `json:"tlsRefusal,omitempty"`
	// NeedRestart names the changed settings that the server reads only when it starts.
	NeedRestart []string `json:"atStart,omitempty"`
	// Undone and Memory are set only by members.
	Undone Undone `json:"undone,omitzero"`
	Memory Memory `json:"memory,omitzero"`

	// Live is true once this server process has been master, or in sync with one.
	Live     bool     `json:"live,omitempty"`
	Position Position `json:"position,omitzero"`

	// Identity is Settings.IdentityOf the pod's address.
	Identity string `json:"identity,omitempty"`
	// Fenced is true for a master that refuses writes, because it cannot confirm that it is the only one.
	Fenced bool `json:"fenced,omitempty"`
	// AtMaxClients is true when the server accepts no more connections.
	AtMaxClients bool `json:"atMaxClients,omitempty"`
	// VolumeFull is true when the volume has no room for the server's writes, or for a copy of the master's data.
	VolumeFull bool `json:"volumeFull,omitempty"`
	// FreeBytes is the free space on the volume.
	FreeBytes int64 `json:"freeBytes,omitempty"`
	// Unsaved is true while the files on the volume are still those from before a full sync.
	Unsaved bool `json:"unsaved,omitempty"`

	// Shard is set only by the members of a sharded cluster.
	Shard ShardReport `json:"shard,omitzero"`
}

// Memory describes a server's use of memory. It has no figures, which would keep changing the status.
type Memory struct {
	// Capped is true when the server has a maxmemory.
	Capped bool `json:"capped,omitempty"`
	// Fits is true when the default maxmemory would leave the data room to grow, or there is no limit.
	Fits bool `json:"fits,omitempty"`
	// Full is true while the server refuses writes because it has reached maxmemory.
	Full bool `json:"full,omitempty"`
}
