package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// Browser is the URL of a WebDriver session in headless Chromium.
type Browser string

// NewBrowser opens one that lasts until the end of the spec.
func NewBrowser() Browser {
	GinkgoHelper()
	address := kittest.FreeAddress()
	_, port, _ := net.SplitHostPort(address)
	kittest.StartServer(address, "chromedriver", "--port="+port)
	var session struct{ SessionID string }
	driver := Browser("http://" + address + "/session")
	driver.call(http.MethodPost, "", `{"capabilities": {"alwaysMatch": {"timeouts": {"implicit": 120000}, "goog:chromeOptions": {"args": [
		"--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1280,800", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]}}}}`, &session)
	browser := driver + "/" + Browser(session.SessionID)
	DeferCleanup(func() { browser.call(http.MethodDelete, "", "", nil) })
	return browser
}

func (b Browser) call(method, path, body string, value any) {
	GinkgoHelper()
	request, err := http.NewRequestWithContext(ctx, method, string(b)+path, bytes.NewBufferString(body))
	Expect(err).NotTo(HaveOccurred())
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	Expect(response.StatusCode).To(Equal(http.StatusOK), "%s", answer)
	Expect(json.Unmarshal(answer, &struct{ Value any }{value})).To(Succeed())
}

// find waits for an element to match a CSS selector.
func (b Browser) find(selector string) Browser {
	GinkgoHelper()
	var element map[string]string
	b.call(http.MethodPost, "/element", fmt.Sprintf(`{"using": "css selector", "value": %q}`, selector), &element)
	return b + "/element/" + Browser(element["element-6066-11e4-a52e-4f735466cecf"])
}

// Open loads a page.
func (b Browser) Open(url string) {
	GinkgoHelper()
	b.call(http.MethodPost, "/url", fmt.Sprintf(`{"url": %q}`, url), nil)
}

// Type types into an element.
func (b Browser) Type(selector, text string) {
	GinkgoHelper()
	b.find(selector).call(http.MethodPost, "/value", fmt.Sprintf(`{"text": %q}`, text), nil)
}

// Click clicks an element.
func (b Browser) Click(selector string) {
	GinkgoHelper()
	b.find(selector).call(http.MethodPost, "/click", "{}", nil)
}

// Text returns what an element shows.
func (b Browser) Text(selector string) (text string) {
	GinkgoHelper()
	b.find(selector).call(http.MethodGet, "/text", "", &text)
	return text
}

// Screenshot saves the window as a PNG file.
func (b Browser) Screenshot(path string) {
	GinkgoHelper()
	var image []byte
	b.call(http.MethodGet, "/screenshot", "", &image)
	Expect(os.WriteFile(path, image, 0o600)).To(Succeed())
}
