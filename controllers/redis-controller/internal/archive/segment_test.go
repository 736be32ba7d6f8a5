package archive

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/transfer"
)

// The specs of package restore archive the writes of real servers.

// randomChain returns segments that follow each other, with some failovers.
func randomChain(random *rand.Rand, from Segment, length int) []Segment {
	var chain []Segment
	for last := from; len(chain) < length; last = chain[len(chain)-1] {
		next := Segment{From: last.To, To: last.To, Encrypted: last.Encrypted}
		next.Until = last.Until.Add(time.Duration(random.IntN(3)) * 1234 * time.Millisecond)
		next.To.Offset += 2 + random.Int64N(1<<random.IntN(40))
		if random.IntN(4) == 0 {
			next.To.ID = psync.NewID()
		}
		chain = append(chain, next)
	}
	return chain
}

var _ = Describe("Segments", func() {
	var random *rand.Rand
	var chain []Segment

	BeforeEach(func() { random = rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)) })
	newChain := func() {
		start := Segment{To: psync.Position{ID: psync.NewID()}, Encrypted: random.IntN(2) == 0}
		start.Until = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
		chain = randomChain(random, start, 12)
	}

	It("have names that parse, and sort in the order of the stream", func() {
		for range 200 {
			newChain()
			names := []string{"key.age", chain[0].fileName() + ".part"}
			for _, segment := range chain {
				names = append(names, segment.fileName())
			}
			slices.Sort(names)

			Expect(parseSegments(names)).To(Equal(chain))
		}
	})

	It("lead from any position on them to their end, past another archiver's branch, and never over a gap", func() {
		for range 500 {
			newChain()
			at := random.IntN(len(chain) - 2)
			start := psync.Position{ID: chain[at].To.ID, Offset: chain[at].From.Offset + 1}

			fork := random.IntN(len(chain) - 1)
			branch := randomChain(random, chain[fork], 1)
			branch[0].To.ID = psync.NewID()
			found, _ := chainFrom(start, slices.Concat(chain[:fork+1], branch, chain[fork+1:]))
			Expect(found).To(Equal(chain[at:]))

			found, _ = chainFrom(start, slices.Delete(slices.Clone(chain), at+1, at+2))
			Expect(found).To(BeEmpty())
			found, _ = chainFrom(psync.Position{ID: psync.NewID(), Offset: start.Offset}, chain)
			Expect(found).To(BeEmpty())
		}
	})
})

// backlog returns the fields of INFO for a server that has the stream of an ID between two offsets.
func backlog(id string, from, to int) string {
	return fmt.Sprintf("master_replid:%s\nrepl_backlog_active:1\nrepl_backlog_first_byte_offset:%d\n"+
		"repl_backlog_histlen:%d\n", id, from+1, to-from)
}

const (
	master  = "role:master\n"
	replica = "master_link_status:up\n"
	strict  = "min_slaves_good_slaves:1\n"
)

var _ = DescribeTable("An archive that ends at offset 100 of x goes on with",
	func(want string, infos ...string) {
		var members []transfer.Member
		for i, info := range infos {
			members = append(members, transfer.Member{Address: string(rune('a' + i)), Info: replication.ParseInfo(info)})
		}

		chosen, found := chooseSource(members, psync.Position{ID: "x", Offset: 100})
		address, anew := strings.CutSuffix(want, " anew")
		Expect(found).To(Equal(want != ""))
		Expect(chosen.Address).To(Equal(address))
		Expect(chosen.broken).To(Equal(anew))
	},
	Entry("a replica", "b", master+backlog("x", 0, 200), replica+backlog("x", 100, 100)),
	Entry("the master, while the replica is behind", "a", master+backlog("x", 0, 200), replica+backlog("x", 0, 99)),
	Entry("the master, while it has no replica", "a", master+backlog("x", 0, 200), ""),
	Entry("no master that would count it as a replica", "", master+strict+backlog("x", 0, 200), ""),
	Entry("a promoted replica that had all of it", "a",
		master+backlog("y", 0, 200)+"master_replid2:x\nsecond_repl_offset:101"),
	Entry("a new archive if that had less", "a anew",
		master+backlog("y", 0, 200)+"master_replid2:x\nsecond_repl_offset:100"),
	Entry("a new archive once the backlogs have moved on", "b anew",
		master+backlog("x", 101, 200), replica+backlog("x", 101, 200)),
	Entry("nothing while the master is silent", "", "", replica+backlog("x", 0, 99)),
	Entry("neither of two masters", "", master+backlog("x", 0, 200), master+backlog("y", 0, 200)),
)
