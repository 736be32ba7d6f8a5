package kittest

import (
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
)

// Writes records the requests of a client that can change something. The zero value is ready for use.
type Writes struct {
	mutex    sync.Mutex
	requests []string
}

// Watch returns a copy of config whose writes are recorded.
func (w *Writes) Watch(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return recordingTransport{writes: w, next: next}
	})
	return config
}

// Take returns the method and path of each write since Take was last called.
func (w *Writes) Take() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()

	requests := w.requests
	w.requests = nil
	return requests
}

func (w *Writes) record(request *http.Request) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.requests = append(w.requests, request.Method+" "+request.URL.Path)
}

type recordingTransport struct {
	writes *Writes
	next   http.RoundTripper
}

func (t recordingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		t.writes.record(request)
	}
	return t.next.RoundTrip(request) //nolint:wrapcheck // The client has to see the transport's own error.
}
