package replica_test

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/replica"
	"github.com/flotilla/flotilla/controllers/memcached-controller/internal/shard"
	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// markerOfFirst is the key that says that member 0 has missed a write.
const markerOfFirst = memcached.MarkPrefix + "0"

var ctx = context.Background()

func startMember(args ...string) *memcached.Server {
	GinkgoHelper()
	process := kittest.StartMemcached(kittest.FreeAddress(), args...)
	DeferCleanup(process.Kill)
	return &memcached.Server{Address: process.Address}
}

func store(member *memcached.Server, key string) {
	GinkgoHelper()
	Expect(member.Query(ctx, "set "+key+" 0 0 1\r\nx")).To(ConsistOf("STORED"))
}

func readMarkers(members shard.Set) []replica.Marker {
	GinkgoHelper()
	markers, err := replica.ReadMarkers(ctx, members)
	Expect(err).NotTo(HaveOccurred())
	return markers
}

var _ = Describe("With three real members, of which the first has missed a write,", func() {
	var members shard.Set
	onlyFirst := []int32{0}

	BeforeEach(func() {
		members = shard.Set{startMember(), startMember(), startMember()}
		store(members[0], "key")
		store(members[1], "key")
		store(members[1], markerOfFirst)
		store(members[2], markerOfFirst)
	})

	It("Stale lists it once, and forgets a member that no longer exists", func() {
		known := []int32{0, 7}
		Expect(replica.Stale(known, readMarkers(members), len(members))).To(Equal(onlyFirst))
	})

	It("Readmit flushes only that member, and deletes its markers", func() {
		Expect(replica.Readmit(ctx, members, onlyFirst, readMarkers(members))).To(BeEmpty())

		Expect(members[0].Query(ctx, "get key")).To(BeEmpty())
		Expect(members[1].Query(ctx, "get key")).To(ContainElement("x"))
		Expect(readMarkers(members)).To(BeEmpty())
	})

	It("it stays stale if it misses another write meanwhile", func() {
		markers := readMarkers(members)
		store(members[2], markerOfFirst)

		Expect(replica.Readmit(ctx, members, onlyFirst, markers)).To(Equal(onlyFirst))
		Expect(readMarkers(members)).To(ConsistOf(HaveField("StoredOn", 2)))
	})

	It("it stays stale if it refuses the flush", func() {
		members[0] = startMember("--disable-flush-all")

		stillStale, err := replica.Readmit(ctx, members, onlyFirst, readMarkers(members))
		Expect(err).To(MatchError(ContainSubstring("shard 0 did not confirm")))
		Expect(stillStale).To(Equal(onlyFirst))
		Expect(readMarkers(members)).To(HaveLen(2))
	})

	It("Readmit restores its markers on members that restart while it is down", func() {
		members = shard.Set{nil, startMember(), startMember()}
		stale := replica.Stale(onlyFirst, readMarkers(members), len(members))

		Expect(replica.Readmit(ctx, members, stale, nil)).To(Equal(onlyFirst))
		Expect(readMarkers(members)).To(HaveExactElements(HaveField("Member", 0), HaveField("Member", 0)))
	})
})
