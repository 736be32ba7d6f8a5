package fence

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A master of three members that hears no Sentinel", func() {
	var (
		fence  *Fence
		now    time.Time
		offset int64
	)
	// serve takes writes for two seconds while those members answer, and reports whether the fence closed.
	serve := func(members ...Member) (closed bool) {
		for range 20 {
			now = now.Add(Tick)
			offset++
			sample := Sample{At: now, IDs: []string{"ours"}, Offset: offset, Changes: offset}
			for _, member := range members {
				sample.Replicas = append(sample.Replicas, member.Address)
			}
			fence.SawServer(sample)
			for _, member := range members {
				member.Asked = now
				member.Offset += offset
				fence.SawMember(member)
			}
			if fence.Decide(now, Cluster{Members: 3, Sentinels: 3, DownAfter: downAfter}).Fenced {
				closed = true
			}
		}
		return closed
	}
	inSync := func(address string) Member {
		return Member{Address: address, FollowsUs: true, Eligible: true, ID: "ours"}
	}
	stopping := func(address string) Member { return Member{Address: address, FollowsUs: true, ID: "ours"} }
	BeforeEach(func() {
		now = time.Unix(1_000_000, 0)
		fence = New(now)
		Expect(serve(inSync("a"), inSync("b"))).To(BeFalse())
	})

	It("stops when a replica falls silent", func() {
		Expect(serve(inSync("a"))).To(BeTrue())
	})

	It("stops when a replica falls behind", func() {
		behind := inSync("b")
		behind.Offset = -30
		Expect(serve(inSync("a"), behind)).To(BeTrue())
	})

	It("stops when a replica's offset is from another history", func() {
		other := inSync("b")
		other.ID = "theirs"
		Expect(serve(inSync("a"), other)).To(BeTrue())
	})

	It("goes on while a member that cannot be promoted makes its first copy", func() {
		Expect(serve(inSync("a"), Member{Address: "c", FollowsUs: true})).To(BeFalse())
	})

	It("goes on without the replicas that gave up being eligible before they went", func() {
		Expect(serve(stopping("a"), stopping("b"))).To(BeFalse())
		fence.Forget("a")
		Expect(serve()).To(BeFalse())
	})

	It("does not count one of those beside its successor", func() {
		Expect(serve(stopping("a"), inSync("b"))).To(BeFalse())
		Expect(serve(inSync("c"))).To(BeTrue())
	})
})

var _ = It("A master with no other member is never fenced, even while a stranger copies it", func() {
	now := time.Now()
	fence := New(now)
	for offset := range int64(200) {
		now = now.Add(Tick)
		fence.SawServer(Sample{At: now, IDs: []string{"a"}, Offset: offset, Changes: offset, Replicas: []string{"x"}})
		Expect(fence.Decide(now, Cluster{Members: 1, DownAfter: downAfter}).Fenced).To(BeFalse())
	}
})
