package syncmaster

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
)

const tickInterval = 10 * time.Millisecond

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "syncmaster")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// configOf returns a Config that logs in to a double with a client certificate.
func configOf(master *loopback.Syncmaster) Config {
	return Config{
		Endpoints: []string{master.URL},
		Keyfile:   must(ParseKeyfile(master.NewClientKeyfile())),
		CA:        master.CA,
		Dial:      loopback.Dial,
	}
}
