package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// ObserveSentinel returns the state of the Sentinel at an address.
func ObserveSentinel(ctx context.Context, dialer conn.Dialer, address string) (replication.SentinelState, error) {
	var state replication.SentinelState
	err := With(ctx, dialer, address, func(client *Client) error {
		var err error
		state, err = client.SentinelState(ctx)
		return err
	})
	return state, err
}

// ObserveSentinels returns those of the Sentinels at some addresses that answer.
func ObserveSentinels(ctx context.Context, dialer conn.Dialer, addresses []string) []replication.Sentinel {
	sentinels := MapConcurrently(addresses, func(address string) replication.Sentinel {
		state, _ := ObserveSentinel(ctx, dialer, address) // After an error, Answered is false.
		return replication.Sentinel{Address: address, SentinelState: state}
	})
	return slices.DeleteFunc(sentinels, func(sentinel replication.Sentinel) bool { return !sentinel.Answered })
}

// SentinelState returns what a Sentinel knows about the cluster.
func (c *Client) SentinelState(ctx context.Context) (replication.SentinelState, error) {
	id := redis.NewStringCmd(ctx, "SENTINEL", "MYID")
	// During a failover, this gives the new master before SENTINEL MASTER does, and matches the new epoch.
	address := redis.NewStringSliceCmd(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", protocol.MasterName)
	master := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", protocol.MasterName)
	replicas := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SLAVES", protocol.MasterName)
	peers := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SENTINELS", protocol.MasterName)

	// Some of these are refused by a Sentinel that is older than 6.2, or that monitors nothing yet.
	err := c.Batch(ctx, id, address, master, replicas, peers)
	if err != nil && !conn.IsReply(err) {
		return replication.SentinelState{}, err
	}

	state := replication.SentinelState{
		Answered: true,
		ID:       id.Val(),
		Replicas: map[string]string{},
		Peers:    map[string]string{},
	}
	if errors.Is(address.Err(), redis.Nil) {
		return state, nil
	}
	if err := errors.Join(address.Err(), master.Err(), replicas.Err(), peers.Err()); err != nil {
		return replication.SentinelState{}, fmt.Errorf("reading the master: %w", err)
	}
	if len(address.Val()) != 2 {
		return replication.SentinelState{}, fmt.Errorf("the Sentinel names %q as master", address.Val())
	}

	fields := replication.Info(master.Val())
	state.Master = net.JoinHostPort(address.Val()[0], address.Val()[1])
	state.Epoch = fields.Int("config-epoch")
	state.MasterDown = strings.Contains(fields["flags"], "_down")
	state.FailingOver = strings.Contains(fields["flags"], "failover_in_progress")

	for _, replica := range replicas.Val() {
		// A failover adds flags of its own to healthy replicas.
		healthy := replica["flags"] == "slave" || state.FailingOver
		runID := ""
		if healthy && replica["slave-priority"] != "0" {
			runID = replica["runid"]
		}
		state.Replicas[net.JoinHostPort(replica["ip"], replica["port"])] = runID
	}
	for _, peer := range peers.Val() {
		state.Peers[net.JoinHostPort(peer["ip"], peer["port"])] = peer["runid"]
	}
	return state, nil
}

// ResetSentinel makes a Sentinel forget its replicas and peers, which it then discovers again.
func (c *Client) ResetSentinel(ctx context.Context) error {
	return c.Send(ctx, "SENTINEL", "RESET", protocol.MasterName)
}

// WatchMasterEvents calls notify whenever a Sentinel's view of the master changes, until ctx ends
// or the connection breaks.
func (c *Client) WatchMasterEvents(ctx context.Context, notify func()) error {
	events := c.Subscribe(ctx, "+switch-master", "+promoted-slave", "+sdown", "-sdown", "+reboot")
	defer events.Close()

	// Cancelling ctx alone does not interrupt a read.
	stop := context.AfterFunc(ctx, func() { _ = events.Close() })
	defer stop()

	for {
		if _, err := events.ReceiveMessage(ctx); err != nil {
			return fmt.Errorf("waiting for a Sentinel's events: %w", err)
		}
		notify()
	}
}
