package syncmaster

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/double"
	"github.com/flotilla/flotilla/controllers/arango-replication-controller/test/loopback"
)

var _ = Describe("A pair of", func() {
	describePair("lenient doubles", 30*time.Second, startDoubles(double.Assumptions{}))
	describePair("strict doubles", 30*time.Second, startDoubles(double.StrictAssumptions))

	// docs/arango-replication/testing.md says how to run these.
	if folder := os.Getenv("FLOTILLA_SYNCMASTERS"); folder != "" {
		describePair("real syncmasters", 30*time.Minute, func() (Config, Config) {
			return readConfig(filepath.Join(folder, "source")), readConfig(filepath.Join(folder, "destination"))
		})
	}
})

// pairFunc provides two datacenters.
type pairFunc func() (source, destination Config)

func startDoubles(assumptions double.Assumptions) pairFunc {
	return func() (Config, Config) {
		source := loopback.Start(tickInterval, "https://source:8629")
		destination := loopback.Start(tickInterval, "https://destination:8629")
		destination.EditBehaviour(func(b *double.Behaviour) { b.Assumptions = assumptions })
		return configOf(source), configOf(destination)
	}
}

// readConfig reads the endpoints and credentials of a real datacenter from a folder.
func readConfig(folder string) Config {
	read := func(name string) []byte {
		return must(os.ReadFile(filepath.Join(folder, name)))
	}

	config := Config{
		Keyfile: must(ParseKeyfile(read("tls.keyfile"))),
		CA:      must(ParseCA(read("ca.crt"))),
	}
	for address := range strings.FieldsSeq(string(read("endpoints"))) {
		config.Endpoints = append(config.Endpoints, must(NormalizeURL(address)))
	}
	return config
}

// containEntryFor matches a list of Outgoing that has an entry for one of those URLs.
func containEntryFor(urls []string) types.GomegaMatcher {
	return ContainElement(Satisfy(func(entry Outgoing) bool { return Overlap(entry.Endpoints, urls) }))
}

// describePair takes a replication through its whole life. The specs use only the API, so that they
// also run on real syncmasters.
func describePair(title string, timeout time.Duration, newPair pairFunc) {
	Describe(title, Ordered, Label("pair"), func() {
		ctx := context.Background()
		polling := timeout / 1000
		var sourceConfig Config
		var source, destination *Client

		configure := func() error {
			return destination.Configure(ctx, sourceConfig.Endpoints, sourceConfig.Keyfile, sourceConfig.CA)
		}
		awaitStatus := func(condition func(Status) bool) {
			GinkgoHelper()
			Eventually(destination.Status, timeout, polling).WithArguments(ctx).Should(Satisfy(condition))
		}

		BeforeAll(func() {
			var destinationConfig Config
			sourceConfig, destinationConfig = newPair()
			source = New(sourceConfig)
			destination = New(destinationConfig)

			status := must(destination.Status(ctx))
			Expect(status.Finished()).To(BeTrue(), "the destination is in use, and is left alone")

			DeferCleanup(func() {
				if must(destination.Status(ctx)).Finished() {
					return
				}
				forced := StopRequest{Force: true, ForceTimeout: time.Minute, SourceMode: Writable}
				Expect(destination.Stop(ctx, forced)).To(Succeed())
			})
		})

		It("refuses a wrong JWT secret", func() {
			config := sourceConfig
			config.JWTSecret = []byte("not the secret")
			Expect(New(config).Status(ctx)).Error().To(Satisfy(IsDenied))
		})

		It("refuses a barrier while inactive, and accepts or refuses a stop", func() {
			isWrongState := Satisfy(func(err error) bool { return HasStatusCode(err, http.StatusPreconditionFailed) })

			Expect(destination.PlaceBarrier(ctx)).To(isWrongState)
			Expect(destination.Stop(ctx, StopRequest{})).To(Or(Succeed(), isWrongState))
			Expect(destination.LiftBarrier(ctx)).To(Succeed())
		})

		It("replicates, and accepts the same configuration again", func() {
			Expect(configure()).To(Succeed())
			awaitStatus(Status.AllInSync)

			Expect(configure()).To(Succeed())
			status := must(destination.Status(ctx))
			Expect(Overlap(status.Source, sourceConfig.Endpoints)).To(BeTrue())
		})

		It("has an entry on the source, under the URLs that the destination advertises", func() {
			advertised := must(destination.Endpoints(ctx))
			Expect(source.Outgoing(ctx)).To(containEntryFor(advertised))
		})

		It("makes the source read-only with a barrier, and writable again", func() {
			containBarrier := ContainElement(HaveField("HasBarrier", true))

			Expect(destination.PlaceBarrier(ctx)).To(Succeed())
			Eventually(destination.Barrier, timeout, polling).WithArguments(ctx).Should(And(
				HaveField("SourceReadOnly", HaveValue(BeTrue())),
				HaveField("NotInSync", 0),
			))

			Expect(destination.PlaceBarrier(ctx)).To(Succeed())
			Expect(source.Outgoing(ctx)).To(containBarrier)

			Expect(destination.LiftBarrier(ctx)).To(Succeed())
			Eventually(source.Outgoing, timeout, polling).WithArguments(ctx).ShouldNot(containBarrier)
		})

		It("stops, and notifies the source", func() {
			advertised := must(destination.Endpoints(ctx))

			Expect(destination.Stop(ctx, StopRequest{SourceMode: Writable})).To(Succeed())
			awaitStatus(Status.Finished)

			Expect(must(destination.Status(ctx)).Aborted).To(BeFalse())
			Expect(source.Outgoing(ctx)).NotTo(containEntryFor(advertised))
		})
	})
}
