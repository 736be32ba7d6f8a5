package identity

import (
	"context"
	"encoding/json"
	"io"
	"slices"
)

// Report is a process that has told its API about itself.
type Report struct {
	Binary, Host string
	// Neutron says Alive, and the others State.
	State string
	Alive bool
}

// Roll asks an API for the processes that report to it, and returns those that are up.
func (s *Session) Roll(ctx context.Context, base string, paths []string) ([]Report, error) {
	var lists struct {
		Services, Agents, MServices []Report
		Hypervisors                 []struct{ Service Report }
	}
	for _, path := range paths {
		if err := s.fetch(ctx, base+path, func(body io.Reader) error {
			if json.NewDecoder(io.LimitReader(body, 32<<20)).Decode(&lists) != nil {
				return Error("does not list its processes")
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	// A compute service says that it is up even if it has no hypervisor, or is in no cell yet.
	usable := map[string]bool{}
	for _, hypervisor := range lists.Hypervisors {
		usable[hypervisor.Service.Host] = true
	}
	return slices.DeleteFunc(slices.Concat(lists.Services, lists.Agents, lists.MServices), func(report Report) bool {
		return report.State != "up" && !report.Alive || report.Binary == "nova-compute" && !usable[report.Host]
	}), nil
}
