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

// LogInToHorizon fills in the login form without a browser, and returns what fetches a page. It follows no redirect.
func LogInToHorizon(base, user, password string) (page func(path string) *http.Response) {
	GinkgoHelper()
	jar, err := cookiejar.New(nil)
	Expect(err).NotTo(HaveOccurred())
	session := &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	send := func(method, path string, form url.Values) *http.Response {
		GinkgoHelper()
		request, err := http.NewRequestWithContext(ctx, method, base+path, strings.NewReader(form.Encode()))
		Expect(err).NotTo(HaveOccurred())
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := session.Do(request)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(response.Body.Close)
		return response
	}

	loginPage := send(http.MethodGet, "/auth/login/", nil)
	defer loginPage.Body.Close()
	login, err := io.ReadAll(loginPage.Body)
	Expect(err).NotTo(HaveOccurred())
	form := url.Values{"username": {user}, "password": {password}}
	for _, field := range hiddenField.FindAllStringSubmatch(string(login), -1) {
		form.Set(field[1], field[2])
	}
	loggedIn := send(http.MethodPost, "/auth/login/", form)
	defer loggedIn.Body.Close()
	Expect(loggedIn).To(HaveHTTPStatus(http.StatusFound))
	return func(path string) *http.Response { return send(http.MethodGet, path, nil) }
}
