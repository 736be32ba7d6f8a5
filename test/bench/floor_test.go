package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// The floor is what the API server alone takes for the controllers' writes. It is measured by recording the writes
// for one cache, and replaying them for all caches with no reads and no reconciling.

var resourceVersionField = regexp.MustCompile(`"resourceVersion":"\d+"`)

// write is a recorded request.
type write struct {
	method      string
	uri         string
	contentType string
	body        []byte
}

// objectPath returns the path of the object that the write changes.
func (w write) objectPath() string {
	path, _, _ := strings.Cut(w.uri, "?")
	return strings.TrimSuffix(path, "/status")
}

// recording is what the controllers wrote for one cache.
type recording struct {
	writes []write
	// uids holds the UIDs of the cache and of its router, by their paths.
	uids map[string]string
}

func resourcePath(plural, name string) string {
	return fmt.Sprintf("/apis/%s/namespaces/%s/%s/%s", v1alpha1.GroupVersion, namespace, plural, name)
}

// recorder is a proxy to the API server that keeps the writes that succeed.
type recorder struct {
	proxy *httputil.ReverseProxy
	// mutex lets one write through at a time, so that the recorded order is the server's.
	mutex  sync.Mutex
	writes []write
}

func newRecorder(config *rest.Config) *recorder {
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(config.Host)))
	proxy.Transport = must(rest.TransportFor(config))
	// Watches need each event to be passed on at once.
	proxy.FlushInterval = -1
	// The default handler would log each watch that a stopping controller cancels.
	proxy.ErrorHandler = func(writer http.ResponseWriter, _ *http.Request, _ error) {
		writer.WriteHeader(http.StatusBadGateway)
	}
	return &recorder{proxy: proxy}
}

func (r *recorder) ServeHTTP(writer http.ResponseWriter, request *http.Request) {
	if request.Method == http.MethodGet {
		r.proxy.ServeHTTP(writer, request)
		return
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()

	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	response := httptest.NewRecorder()
	r.proxy.ServeHTTP(response, request)

	if response.Code < http.StatusMultipleChoices {
		r.writes = append(r.writes, write{
			method:      request.Method,
			uri:         request.URL.RequestURI(),
			contentType: request.Header.Get("Content-Type"),
			body:        body,
		})
	}

	writer.Header().Set("Content-Type", response.Header().Get("Content-Type"))
	writer.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(writer)
}

// record runs the controllers on one cache, and returns their writes.
func record(s *server) recording {
	GinkgoHelper()
	proxy := newRecorder(s.Config)
	proxyServer := httptest.NewServer(proxy)
	DeferCleanup(proxyServer.Close)

	cache := s.createCaches(1)[0]
	s.measure(1, func() { startCacheControllers(&rest.Config{Host: proxyServer.URL}) })

	var routers v1alpha1.McrouterList
	Expect(s.List(ctx, &routers)).To(Succeed())
	router := routers.Items[0]

	proxy.mutex.Lock()
	defer proxy.mutex.Unlock()
	return recording{
		writes: proxy.writes,
		uids: map[string]string{
			resourcePath("memcacheds", cache.Name): string(cache.UID),
			resourcePath("mcrouters", router.Name): string(router.UID),
		},
	}
}

// replay sends the recorded writes for each cache.
func (r recording) replay(s *server, caches []v1alpha1.Memcached) {
	httpClient := must(rest.HTTPClientFor(s.Config))
	host := strings.TrimSuffix(s.Config.Host, "/")
	concurrently(len(caches), func(i int) { r.replayOne(httpClient, host, &caches[i]) })
}

// replayOne sends the writes with the names and UIDs of one cache. Those have the same length as the recorded ones,
// so they can be replaced even in protobuf.
func (r recording) replayOne(httpClient *http.Client, host string, cache *v1alpha1.Memcached) {
	rename := strings.NewReplacer(cacheName(0), cache.Name)
	// live holds the metadata of this cache and of its router, by the recorded paths.
	live := map[string]metav1.ObjectMeta{resourcePath("memcacheds", cacheName(0)): cache.ObjectMeta}

	for _, recorded := range r.writes {
		path := recorded.objectPath()
		body := rename.Replace(string(recorded.body))
		for ownerPath, uid := range r.uids {
			if meta, exists := live[ownerPath]; exists {
				body = strings.ReplaceAll(body, uid, string(meta.UID))
			}
		}
		if recorded.method == http.MethodPut {
			body = resourceVersionField.ReplaceAllLiteralString(body, `"resourceVersion":"`+live[path].ResourceVersion+`"`)
		}

		response := recorded.send(httpClient, host+rename.Replace(recorded.uri), body)

		if r.uids[path] != "" {
			var object metav1.PartialObjectMetadata
			Expect(json.Unmarshal(response, &object)).To(Succeed())
			live[path] = object.ObjectMeta
		}
	}
}

// send repeats the write with another URL and body, and returns the body of the response.
func (w write) send(httpClient *http.Client, target, body string) []byte {
	request := must(http.NewRequestWithContext(ctx, w.method, target, strings.NewReader(body)))
	request.Header.Set("Content-Type", w.contentType)
	request.Header.Set("Accept", "application/vnd.kubernetes.protobuf, application/json")

	response, err := httpClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	responseBody := must(io.ReadAll(response.Body))
	Expect(response.Body.Close()).To(Succeed())

	if response.StatusCode >= http.StatusMultipleChoices {
		Fail(fmt.Sprintf("%s %s: %q", w.method, w.uri, responseBody))
	}
	return responseBody
}
