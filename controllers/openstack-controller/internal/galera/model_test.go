package galera_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/galera"
)

// member is a model of one pod. Its agent reads one report in each step, so anything can happen between two reads.
type member struct {
	galera.Report
	down bool
	// collected has the reports of up to two rounds.
	collected []galera.Report
	// starting is what a Busy member has decided. Wait stands for a server that has lost the majority.
	starting galera.Action
}

type model struct {
	random  *rand.Rand
	members []*member
	marks   int
	// acknowledged is the sequence number of the last write that a client was told about.
	acknowledged int64
	lostVolume   bool
}

func newModel(random *rand.Rand) *model {
	m := &model{random: random}
	for _, name := range names {
		m.members = append(m.members, &member{Report: galera.Report{Name: name, Data: galera.Empty}})
	}
	if random.IntN(2) == 0 {
		m.members[0].Data = galera.Standalone
	}
	for _, each := range m.members {
		m.stop(each)
	}
	return m
}

func (m *model) running() []*member {
	return slices.DeleteFunc(slices.Clone(m.members), func(each *member) bool { return each.State != galera.Running })
}

func (m *model) stop(each *member) {
	m.marks++
	each.State = galera.Stopped
	each.Mark = fmt.Sprint(m.marks)
	each.collected = nil
}

// crash takes the majority away from a lone survivor, as a graceful stop does not.
func (m *model) crash(each *member) {
	wasRunning := each.State == galera.Running
	m.stop(each)
	each.down = true
	if survivors := m.running(); wasRunning && len(survivors) == 1 {
		survivors[0].State = galera.Busy
		survivors[0].starting = galera.Wait
	}
}

// write commits on one member. The others may not have applied it when they stop.
func (m *model) write(writer *member) {
	m.acknowledged++
	for _, each := range m.running() {
		if each == writer || m.random.IntN(2) == 0 {
			each.Position.Seqno = m.acknowledged
		}
	}
}

func (m *model) disturb() {
	each := m.members[m.random.IntN(len(m.members))]
	switch m.random.IntN(40) {
	case 0:
		for _, each := range m.members {
			m.crash(each)
		}
	case 1, 2:
		m.crash(each)
	case 3, 4:
		m.stop(each)
	case 5:
		if !m.lostVolume {
			m.crash(each)
			each.Report = galera.Report{Name: each.Name, State: galera.Stopped, Mark: each.Mark, Data: galera.Empty}
			m.lostVolume = true
		}
	}
}

func (m *model) step() {
	each := m.members[m.random.IntN(len(m.members))]
	switch {
	case each.down:
		each.down = false
	case each.State == galera.Running:
		m.write(each)
	case each.State == galera.Busy:
		m.finishStarting(each)
	default:
		m.collect(each)
	}
}

func (m *model) collect(self *member) {
	other := m.members[len(self.collected)%len(names)]
	report := other.Report
	if other.down {
		report = galera.Report{Name: other.Name}
	}
	self.collected = append(self.collected, report)
	if len(self.collected) < 2*len(names) {
		return
	}

	before, after := self.collected[:len(names)], self.collected[len(names):]
	self.collected = nil
	action := galera.Decide(self.Report, after).Action
	if action == galera.Join || (action == galera.Bootstrap && galera.Unchanged(before, after)) {
		self.State = galera.Busy
		self.starting = action
	}
	if action == galera.Join && (self.Data == galera.Empty || m.random.IntN(2) == 0) {
		self.Data = galera.Incomplete
	}
}

func (m *model) finishStarting(self *member) {
	running := m.running()
	switch {
	case self.starting == galera.Bootstrap:
		Expect(running).To(BeEmpty(), "a second cluster has started")
		if self.Data != galera.Replicated {
			self.Position = galera.Position{History: self.Mark}
		}
		// One loss cannot be seen: that of a member's volume before any other has been in a cluster with it.
		onlyCopyLost := m.lostVolume && !slices.ContainsFunc(m.members, func(each *member) bool { return each.HasData() })
		if onlyCopyLost {
			m.acknowledged = 0
		}
		Expect(self.Position.Seqno).To(Equal(m.acknowledged), "acknowledged writes are lost")
	case self.starting == galera.Join && len(running) > 0:
		self.Position = galera.Position{History: running[0].Position.History, Seqno: m.acknowledged}
	default:
		m.stop(self)
		return
	}

	self.State = galera.Running
	self.Data = galera.Replicated
	for _, each := range m.running() {
		for _, other := range m.running() {
			if !slices.Contains(each.Peers, other.Name) {
				each.Peers = append(slices.Clone(each.Peers), other.Name)
			}
		}
	}
}

var _ = Describe("A model of three members", func() {
	It("never has two clusters, never drops a write, and re-forms unless a volume was lost", func() {
		const histories = 3000
		var reformed, refused int

		for history := range uint64(histories) {
			m := newModel(rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), history)))
			for range 400 {
				if m.random.IntN(8) == 0 {
					m.disturb()
				}
				m.step()
			}
			for range 400 {
				m.step()
			}

			if len(m.running()) == len(names) {
				reformed++
				continue
			}
			Expect(m.lostVolume).To(BeTrue(), "history %d is stuck with all its volumes", history)
			refused++
		}
		Expect(reformed).To(BeNumerically(">", histories/2))
		Expect(refused).To(BeNumerically(">", 0))
	})
})
