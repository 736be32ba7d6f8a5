package agent

import (
	"context"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

var _ = Describe("A replica's full syncs", func() {
	const members, size = 3, 100 << 20
	now := time.Unix(1_000_000, 0)

	DescribeTable("count as failing",
		func(want bool, looks ...[2]int64) {
			var r resync
			failing := false
			for _, look := range looks {
				failing = r.failing(look[0], look[1], members)
			}
			Expect(failing).To(Equal(want))
		},
		Entry("when the master serves many, and none gets further", true, [2]int64{7, 900}, [2]int64{11, 500}),
		Entry("not while each other member has one", false, [2]int64{7, 0}, [2]int64{10, 0}),
		Entry("not while data arrives, whatever others ask for", false, [2]int64{7, 500}, [2]int64{90, 900}),
		Entry("not by the count of an earlier master", false, [2]int64{90, 0}, [2]int64{1, 0}, [2]int64{2, 0}),
	)

	It("are tried after longer and longer rests", func() {
		var r resync
		var rests []float64
		for range 8 {
			r.beginRest(now, size, size/2)
			rests = append(rests, r.rest.Seconds())
		}
		Expect(rests).To(Equal([]float64{5, 10, 20, 40, 80, 160, 300, 300}))
		Expect(r.lacksRoom()).To(BeTrue())
	})

	It("are tried at once when there is room again, and never while there is none", func() {
		var r resync
		r.beginRest(now, size, 0)
		Expect(r.restIsOver(now, size/2)).To(BeFalse())
		Expect(r.restIsOver(now, size)).To(BeTrue())
		Expect(r.restIsOver(now.Add(time.Hour), size/2)).To(BeTrue())
		Expect(r.restIsOver(now.Add(time.Hour), 0)).To(BeFalse())
	})
})

var _ = It("Clearing a volume removes the server's files, and no others", func() {
	v := volume(GinkgoT().TempDir())
	Expect(os.Mkdir(v.path(aofFolder), 0o700)).To(Succeed())
	for _, name := range []string{aofFolder + "/base.rdb", aofFile, snapshotFile, recordFile, "temp-1.2.rdb", "mine.rdb"} {
		Expect(os.WriteFile(v.path(name), nil, 0o600)).To(Succeed())
	}
	Expect(v.clear()).To(Succeed())
	Expect(os.ReadDir(string(v))).To(ConsistOf(HaveField("Name()", "mine.rdb")))
})

var _ = It("A replica that has rested cannot be promoted until it is in sync again", func(ctx context.Context) {
	m := member{state: topology.Redis{Live: true}}
	m.resync.beginRest(time.Now(), 1, 0)
	Expect(m.eligible()).To(BeFalse())
	m.state.Linked = true
	Expect(m.backOff(ctx, nil)).To(Succeed())
	Expect(m.eligible()).To(BeTrue())
})
