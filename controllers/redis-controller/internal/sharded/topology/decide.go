package topology

// Decide returns the next steps for a cluster.
func Decide(view View) Plan {
	return Plan{}
}
