package reconciler

import "time"

// PodGracePeriod replaces the real grace period in all tests of this package.
const PodGracePeriod = 2 * time.Second

func init() {
	podGracePeriod = PodGracePeriod
}

// SetPassTimeout changes the timeout of the controllers that start before restore is called.
func SetPassTimeout(timeout time.Duration) (restore func()) {
	before := passTimeout
	passTimeout = timeout
	return func() { passTimeout = before }
}
