package harness

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)"`)

// Horizon is a user's session in the dashboard, without a browser. It follows no redirect.
type Horizon struct {
	client  *http.Client
	baseURL string
}

// Page is a response of the dashboard.
type Page struct {
	Status int
	Body   string
}

// LogInToHorizon submits the login form.
func LogInToHorizon(transport http.RoundTripper, baseURL, user, password string) Horizon {
	GinkgoHelper()
	jar, err := cookiejar.New(nil)
	Expect(err).NotTo(HaveOccurred())
	horizon := Horizon{
		baseURL: baseURL,
		client: &http.Client{
			Transport:     transport,
			Jar:           jar,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}

	form := url.Values{"username": {user}, "password": {password}}
	for _, field := range hiddenField.FindAllStringSubmatch(horizon.Get("/auth/login/").Body, -1) {
		form.Set(field[1], field[2])
	}
	Expect(horizon.send(http.MethodPost, "/auth/login/", form)).To(HaveField("Status", http.StatusFound))
	return horizon
}

// Get fetches a page.
func (h Horizon) Get(path string) Page {
	GinkgoHelper()
	return h.send(http.MethodGet, path, nil)
}

func (h Horizon) send(method, path string, form url.Values) Page {
	GinkgoHelper()
	request, err := http.NewRequestWithContext(ctx, method, h.baseURL+path, strings.NewReader(form.Encode()))
	Expect(err).NotTo(HaveOccurred())
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// Over HTTPS, Django wants to know that a form comes from its own page.
	request.Header.Set("Origin", h.baseURL)

	response, err := h.client.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return Page{Status: response.StatusCode, Body: string(body)}
}
