// Package operate does the I/O for package topology: [Observe] asks a member what it knows, and [Perform] does a step.
package operate

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/move"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sharded/topology"
)

// Observe asks a pod's agent and its server.
func Observe(ctx context.Context, settings protocol.Settings, pod topology.Pod) topology.Server {
	if pod.Address == "" {
		return topology.Server{}
	}
	dialer := conn.ToMembers(settings)

	var report protocol.Report
	if pod.HasAgent {
		report, _ = dialer.FetchReport(ctx, pod.Address) // The pod's own Problem says why an agent is silent.
		ip, _ := conn.SplitAddress(pod.Address)
		if report.Identity != "" && report.Identity != settings.IdentityOf(ip) {
			return topology.Server{Refusal: "the agent at the address of pod " + pod.Name + " is not this cluster's"}
		}
		if report.Identity != "" && report.Shard.Number != pod.Shard {
			return topology.Server{Refusal: "the agent at the address of pod " + pod.Name + " is another shard's"}
		}
		if report.RunID == "" {
			// The server does not count until its agent has configured it.
			return topology.Server{Report: report, Refusal: report.Shard.Unfit}
		}
	}

	var observed topology.Server
	err := server.With(ctx, dialer, pod.Address, func(client *server.Client) error {
		var err error
		observed, err = askServer(ctx, client, report)
		return err
	})
	if err != nil {
		return topology.Server{Report: report, Refusal: describeRefusal(pod, report, err)}
	}
	return observed
}

func askServer(ctx context.Context, client *server.Client, report protocol.Report) (topology.Server, error) {
	info, err := client.Info(ctx)
	if err != nil {
		return topology.Server{}, err
	}
	if report.RunID != "" && info["run_id"] != report.RunID {
		return topology.Server{}, errors.New("the server restarted after its agent answered")
	}

	state := replication.NewServerState(info, protocol.Report{})
	observed := topology.Server{
		Report:    report,
		Answered:  true,
		Keys:      countKeys(info),
		Memory:    memoryOf(info),
		Loading:   state.Loading,
		Linked:    state.Linked,
		WasLinked: state.Live && !state.Master,
		LinkDown:  state.LinkDown,
		Offset:    info.Offset(),
	}

	// A move that ends between the two questions then shows as still running, and not as never begun.
	if state.Master && !state.Loading {
		if observed.Moving, err = move.InProgress(ctx, client); err != nil {
			return topology.Server{}, err
		}
	}
	if observed.Nodes, err = client.Nodes(ctx); err != nil {
		return topology.Server{}, err
	}

	clusterInfo, err := client.ClusterInfo(ctx).Result()
	if err != nil {
		return topology.Server{}, fmt.Errorf("reading CLUSTER INFO: %w", err)
	}
	observed.Down = replication.ParseInfo(clusterInfo)["cluster_state"] != "ok"
	return observed, nil
}

func countKeys(info replication.Info) int64 {
	var total int64
	for _, keys := range info.KeyCounts() {
		total += keys
	}
	return total
}

func memoryOf(info replication.Info) topology.Memory {
	used := info.Int("used_memory") - info.Int("mem_not_counted_for_evict")
	// used_memory_dataset would leave out the tables of keys and expiries, which grow on the target too.
	fixed := info.Int("used_memory_startup") + info.Int("mem_replication_backlog") + info.Int("mem_clients_normal") +
		info.Int("mem_cluster_links")

	memory := topology.Memory{Used: used, Max: info.Int("maxmemory"), Freeing: info.Int("lazyfree_pending_objects") > 0}
	if countKeys(info) > 0 {
		memory.Data = max(0, used-fixed)
	}
	return memory
}

func describeRefusal(pod topology.Pod, report protocol.Report, err error) string {
	switch {
	case errors.Is(err, conn.ErrLoginRefused):
		return "pod " + pod.Name + " refuses the controller's password; " +
			"if that lasts, give the spec the password that it runs with"
	case report.AtMaxClients:
		return "pod " + pod.Name + " has as many clients as maxclients allows; close some, or raise it in spec.config"
	case redis.IsLoadingError(err):
		return "pod " + pod.Name + " is loading its data"
	default:
		return ""
	}
}
