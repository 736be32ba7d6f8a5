package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// newSession asks for a headless Chromium that waits two minutes for an element, and resolves no host name.
const newSession = `{"capabilities": {"alwaysMatch": {
	"acceptInsecureCerts": true,
	"timeouts": {"implicit": 120000},
	"goog:chromeOptions": {"args": [
		"--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,800",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
	]}
}}}`

// elementKey is the name under which the WebDriver protocol returns an element's ID.
const elementKey = "element-6066-11e4-a52e-4f735466cecf"

// Browser is a WebDriver session in headless Chromium.
type Browser struct {
	sessionURL string
}

// NewBrowser opens a browser, which is closed after the spec.
func NewBrowser() Browser {
	GinkgoHelper()
	address := kittest.FreeAddress()
	kittest.StartServer(address, "chromedriver", "--port="+portOf(address))

	sessionsURL := "http://" + address + "/session"
	session := callWebDriver[struct{ SessionID string }](http.MethodPost, sessionsURL, newSession)
	browser := Browser{sessionURL: sessionsURL + "/" + session.SessionID}
	DeferCleanup(func() { callWebDriver[json.RawMessage](http.MethodDelete, browser.sessionURL, "") })
	return browser
}

// callWebDriver sends a command, and returns the "value" field of the response.
func callWebDriver[T any](method, url, body string) T {
	GinkgoHelper()
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()

	text, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	Expect(response.StatusCode).To(Equal(http.StatusOK), "%s", text)

	var result struct{ Value T }
	Expect(json.Unmarshal(text, &result)).To(Succeed())
	return result.Value
}

// find waits for an element to match a CSS selector, and returns its WebDriver URL.
func (b Browser) find(selector string) string {
	GinkgoHelper()
	query := fmt.Sprintf(`{"using": "css selector", "value": %q}`, selector)
	element := callWebDriver[map[string]string](http.MethodPost, b.sessionURL+"/element", query)
	return b.sessionURL + "/element/" + element[elementKey]
}

// Open loads a page.
func (b Browser) Open(url string) {
	GinkgoHelper()
	callWebDriver[json.RawMessage](http.MethodPost, b.sessionURL+"/url", fmt.Sprintf(`{"url": %q}`, url))
}

// Type types into an element.
func (b Browser) Type(selector, text string) {
	GinkgoHelper()
	callWebDriver[json.RawMessage](http.MethodPost, b.find(selector)+"/value", fmt.Sprintf(`{"text": %q}`, text))
}

// Click clicks an element.
func (b Browser) Click(selector string) {
	GinkgoHelper()
	callWebDriver[json.RawMessage](http.MethodPost, b.find(selector)+"/click", "{}")
}

// Text returns the text that an element shows.
func (b Browser) Text(selector string) string {
	GinkgoHelper()
	return callWebDriver[string](http.MethodGet, b.find(selector)+"/text", "")
}

// Screenshot saves the window as a PNG file.
func (b Browser) Screenshot(path string) {
	GinkgoHelper()
	image := callWebDriver[[]byte](http.MethodGet, b.sessionURL+"/screenshot", "")
	Expect(os.WriteFile(path, image, 0o600)).To(Succeed())
}
