package core

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

var _ = Describe("The only member, when it is stopped,", func() {
	// stop runs a master whose first append-only file takes that long to write. It returns how long it took to
	// stop the server, and the last record.
	stop := func(rewriteTakes time.Duration) (time.Duration, protocol.Record) {
		start := time.Now()
		now := start
		var record protocol.Record
		stopped := false

		m := NewMember(now, Options{HasUsers: true})
		m.Handle(now, SettingsRead{Settings: protocol.Settings{Members: 1}})
		var perform func(Action) Event
		clock := func() time.Time { return now }
		perform = func(action Action) Event {
			switch action := action.(type) {
			case Poll:
				info := replication.Info{"role": "master", "master_replid": "a", "aof_enabled": "1"}
				if now.Sub(start) < rewriteTakes {
					info["aof_rewrite_in_progress"] = "1"
				}
				Run(m, Observed{Info: info}, clock, perform)
				return Polled{}
			case Wait:
				now = now.Add(action.Duration)
				return Waited{}
			case WriteRecord:
				record = action.Record
				return RecordWritten{Record: record}
			case StopServer:
				stopped = true
			}
			return nil
		}

		Run(m, StopRequested{}, clock, perform)
		Expect(stopped).To(BeTrue())
		return now.Sub(start), record
	}

	It("waits for no replica", func() {
		took, _ := stop(0)
		Expect(took).To(BeZero())
	})

	It("waits until its record says that the data is in a new append-only file", func() {
		took, record := stop(5 * time.Second)
		Expect(took).To(Equal(5 * time.Second))
		Expect(record.AOF).To(BeTrue())
	})
})
