package identity_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
)

var ctx = context.Background()

const loginRequest = "POST /auth/tokens"

// stubKeystone gives prepared answers, and records the writes. The suites on kind use a real Keystone.
type stubKeystone struct {
	url string

	mutex   sync.Mutex
	answers map[string]stubAnswer
	writes  []string
}

type stubAnswer struct {
	status int
	body   string
}

// openSession starts a stub, and logs in to it as user admin-id of project project-id.
func openSession() (*stubKeystone, *identity.Session) {
	GinkgoHelper()
	keystone := &stubKeystone{answers: map[string]stubAnswer{}}
	server := httptest.NewServer(keystone)
	DeferCleanup(server.Close)
	keystone.url = server.URL

	keystone.answer(loginRequest, http.StatusCreated, `{"token": {
		"expires_at": "2100-01-01T00:00:00Z", "user": {"id": "admin-id"}, "project": {"id": "project-id"}
	}}`)
	session, err := identity.Open(ctx, identity.Login{URL: server.URL, User: "admin", Password: "a", Project: "admin"})
	Expect(err).NotTo(HaveOccurred())
	return keystone, session
}

// answer prepares the answer to a request such as "GET /services". Other requests get status 500.
func (k *stubKeystone) answer(request string, status int, body string) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.answers[request] = stubAnswer{status: status, body: body}
}

// list prepares the answer to a GET of path. items are JSON objects, and key is the name of their list.
func (k *stubKeystone) list(path, key string, items ...string) {
	k.answer("GET "+path, http.StatusOK, `{"`+key+`": [`+strings.Join(items, ",")+`]}`)
}

// written returns the requests other than reads and logins, each followed by its body if it has one.
func (k *stubKeystone) written() []string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.writes
}

func (k *stubKeystone) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	k.mutex.Lock()
	defer k.mutex.Unlock()

	request := r.Method + " " + r.URL.Path
	if r.Method != http.MethodGet && request != loginRequest {
		body, _ := io.ReadAll(r.Body)
		k.writes = append(k.writes, strings.TrimSpace(request+" "+string(body)))
	}

	answer, prepared := k.answers[request]
	if !prepared {
		answer = stubAnswer{status: http.StatusInternalServerError}
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Subject-Token", "token")
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body)
}
