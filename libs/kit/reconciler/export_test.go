package reconciler

import "time"

// Patience replaces the real one in all tests of this package.
const Patience = 2 * time.Second

func init() { patience = Patience }

// SetPassTimeout holds for controllers that start before restore is called.
func SetPassTimeout(timeout time.Duration) (restore func()) {
	before := passTimeout
	passTimeout = timeout
	return func() { passTimeout = before }
}
