package protocol_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// Running agents, and volumes that they have written, depend on these exact bytes.

var _ = Describe("The format", func() {
	position := protocol.Position{History: []string{"a", "b"}, Offset: 7, WasMaster: true, HadKeys: true}
	const positionJSON = `{"history":["a","b"],"offset":7,"led":true,"filled":true}`

	It("of the settings is that of released agents", func() {
		settings := protocol.Settings{
			Protocol: 1, Password: "p", SentinelPassword: "s", SystemPassword: "root",
			Rotation: protocol.Rotation{
				Phase: protocol.Switching, Salt: "x", OtherSalt: "y", Repeat: true, PodIPs: []string{"ip"},
			},
			Isolated: true, Volatile: true, Host: "h", MembersHost: "m", Members: 3, Sentinels: 5, Ephemeral: true,
			Redis: map[string]string{"hz": "1"}, Sentinel: map[string]string{"quorum": "2"},
			Fitted: []string{"f"}, Uncapped: true,
		}
		Expect(string(settings.Encode())).To(Equal(
			`{"protocol":1,"password":"p","sentinelPassword":"s","systemPassword":"root",` +
				`"rotation":{"phase":"Switching","salt":"x","otherSalt":"y","again":true,"podIPs":["ip"]},` +
				`"isolated":true,"volatile":true,"host":"h","membersHost":"m","members":3,"sentinels":5,` +
				`"ephemeral":true,"redis":{"hz":"1"},"sentinel":{"quorum":"2"},"fitted":["f"],"uncapped":true}`))
	})

	It("of a report is that of released agents", func() {
		report := protocol.Report{
			Protocol: 1, RunID: "r", Users: true, Revision: "v",
			Rejected: []string{"hx"}, Reasons: map[string]string{"hx": "no"}, NeedRestart: []string{"databases"},
			Memory: protocol.Memory{Capped: true, Fits: true, Full: true},
			Live:   true, Position: position, Identity: "i", Fenced: true, AtMaxClients: true, VolumeFull: true,
		}
		Expect(json.Marshal(report)).To(MatchJSON(
			`{"protocol":1,"runID":"r","users":true,"revision":"v","rejected":["hx"],"reasons":{"hx":"no"},` +
				`"atStart":["databases"],"memory":{"capped":true,"fits":true,"full":true},"live":true,` +
				`"position":` + positionJSON + `,"identity":"i","fenced":true,"atMaxClients":true,"volumeFull":true}`))
	})

	It("of a record is that of existing volumes", func() {
		record := protocol.Record{Position: position, AOF: true, Empty: true}
		Expect(json.Marshal(record)).To(MatchJSON(`{"position":` + positionJSON + `,"aof":true,"empty":true}`))
	})
})

var _ = DescribeTable("The settings file is understood",
	func(text string, want bool) {
		read, understood, err := protocol.Decode([]byte(text))
		Expect(err).NotTo(HaveOccurred())
		Expect(understood).To(Equal(want))
		Expect(read.Password).To(Equal("p"))
	},
	Entry("from this release", string(protocol.Settings{Protocol: protocol.Version, Password: "p"}.Encode()), true),
	Entry("from one without a protocol", `{"password":"p"}`, true),
	Entry("not with a later protocol", `{"password":"p","protocol":1000}`, false),
	Entry("not with an unknown field", `{"password":"p","later":{}}`, false),
	Entry("not with an unknown field inside a known one", `{"password":"p","rotation":{"users":[]}}`, false),
)
