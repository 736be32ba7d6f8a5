package reconciler

import (
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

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

// PassWithClient returns a Pass for the methods that need nothing but a client.
func PassWithClient(c client.Client) *Pass {
	return &Pass{dependencies: &dependencies{client: c}}
}
