package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/topology"
)

// ObserveSentinel asks a Sentinel what it knows.
func ObserveSentinel(ctx context.Context, address string, logins []Login) (watch topology.Watch, err error) {
	err = With(ctx, address, logins, func(conn *Conn) (err error) {
		watch, err = conn.Watch(ctx)
		return err
	})
	return watch, err
}

// ObserveSentinels returns the Sentinels at those addresses that answer.
func ObserveSentinels(ctx context.Context, addresses []string, logins []Login) []topology.Sentinel {
	return slices.DeleteFunc(Each(addresses, func(address string) topology.Sentinel {
		watch, _ := ObserveSentinel(ctx, address, logins)
		return topology.Sentinel{Pod: topology.Pod{Address: address}, Watch: watch}
	}), func(sentinel topology.Sentinel) bool { return !sentinel.Answered })
}

// Watch returns what a Sentinel knows.
func (c *Conn) Watch(ctx context.Context) (topology.Watch, error) {
	id := redis.NewStringCmd(ctx, "SENTINEL", "MYID")
	// During a failover this names the new master first, and it goes with the new epoch.
	address := redis.NewStringSliceCmd(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", settings.MasterName)
	master := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", settings.MasterName)
	replicas := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SLAVES", settings.MasterName)
	peers := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SENTINELS", settings.MasterName)
	if err := c.batch(ctx, id, address, master, replicas, peers); err != nil && !IsReply(err) {
		return topology.Watch{}, err
	}
	watch := topology.Watch{Answered: true, ID: id.Val(), Replicas: map[string]string{}, Peers: map[string]string{}}
	if errors.Is(address.Err(), redis.Nil) {
		return watch, nil
	}
	if err := errors.Join(address.Err(), master.Err(), replicas.Err(), peers.Err()); err != nil || len(address.Val()) != 2 {
		return topology.Watch{}, fmt.Errorf("reading the master: %w", err)
	}

	flags := master.Val()["flags"]
	watch.Master, watch.Epoch = net.JoinHostPort(address.Val()[0], address.Val()[1]), Info(master.Val()).Int("config-epoch")
	watch.MasterDown, watch.FailingOver = strings.Contains(flags, "_down"), strings.Contains(flags, "failover_in_progress")
	for _, replica := range replicas.Val() {
		if replica["flags"] != "slave" && !watch.FailingOver || replica["slave-priority"] == "0" {
			replica["runid"] = ""
		}
		watch.Replicas[net.JoinHostPort(replica["ip"], replica["port"])] = replica["runid"]
	}
	for _, peer := range peers.Val() {
		watch.Peers[net.JoinHostPort(peer["ip"], peer["port"])] = peer["runid"]
	}
	return watch, nil
}

// batch sends commands in one write, so that the server does nothing in between.
func (c *Conn) batch(ctx context.Context, commands ...redis.Cmder) error {
	pipeline := c.Pipeline()
	for _, command := range commands {
		_ = pipeline.Process(ctx, command) // Only queues it.
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// SentinelOptions returns the arguments of each SENTINEL SET that settings call for.
func SentinelOptions(s settings.Settings) (options [][]string) {
	for _, name := range slices.Sorted(maps.Keys(s.Sentinel)) {
		options = append(options, []string{name, s.Sentinel[name]})
	}
	if !s.Isolated {
		return append(options, []string{"auth-pass", s.Password})
	}
	return append(options,
		[]string{"auth-user", settings.SentinelUser}, []string{"auth-pass", s.PasswordOf(settings.SentinelUser)},
		// Sentinels keep dialling dead addresses, and greet each other through whatever
		// server they find there. That merges two clusters without a password, since both
		// are "mymaster". Subscribed by pattern, a Sentinel keeps the link but ignores
		// those greetings. It hears its peers directly, where they have to log in.
		[]string{"rename-command", "SUBSCRIBE", "PSUBSCRIBE"})
}

// Args joins words into the arguments of a command.
func Args(words ...[]string) (args []any) {
	for _, word := range slices.Concat(words...) {
		args = append(args, word)
	}
	return args
}

// NewEpoch returns an epoch that beats the known one. Taking the time also beats
// one that only an unreachable Sentinel remembers, and an election under way.
func NewEpoch(known int64) int64 { return max(known+1, time.Now().Unix()) }

// Tell has a Sentinel learn the master as of epoch, and the other Sentinels. It uses the
// greeting by which Sentinels tell each other, so a Sentinel with a later epoch keeps
// its own view. REMOVE and MONITOR would reset the epoch, and lose against any peer.
func (c *Conn) Tell(ctx context.Context, s settings.Settings, master string, epoch int64, sentinels []topology.Sentinel) error {
	watch, err := c.Watch(ctx)
	if err != nil {
		return err
	}
	masterHost, masterPort := split(master)
	var commands []redis.Cmder
	if watch.Master == "" {
		// In one batch, or it would connect before it has the password.
		commands = append(commands, redis.NewCmd(ctx, "SENTINEL", "MONITOR", settings.MasterName, masterHost, masterPort, s.Quorum()))
		for _, option := range SentinelOptions(s) {
			commands = append(commands, optionCommands(ctx, s, option)...)
		}
	}

	senders := map[string]string{}
	for _, peer := range sentinels {
		if peer.ID != "" && peer.ID != watch.ID && !peer.Leaving {
			senders[peer.Address] = peer.ID
		}
	}
	if len(senders) == 0 {
		senders = watch.Peers
	}
	if len(senders) == 0 && watch.Master != "" && watch.Master != master {
		// A greeting needs a sender. This one never votes, and goes with the next reset.
		senders[Parked] = strings.Repeat("0", 40)
	}
	for address, id := range senders {
		host, port := split(address)
		greeting := fmt.Sprintf("%s,%s,%s,%d,%s,%s,%s,%[4]d", host, port, id, epoch, settings.MasterName, masterHost, masterPort)
		commands = append(commands, redis.NewCmd(ctx, "PUBLISH", "__sentinel__:hello", greeting))
	}

	if err := c.batch(ctx, commands...); err != nil && !IsReply(err) {
		return err
	}
	// Not by the replies: the agent reports a refused option, and may have been first to monitor.
	if watch, err = c.Watch(ctx); err == nil && watch.Master != master {
		err = fmt.Errorf("it still names %q", watch.Master)
	}
	return err
}

// Reset has a Sentinel forget its replicas and peers, which it then learns anew.
func (c *Conn) Reset(ctx context.Context) error {
	return c.Do(ctx, "SENTINEL", "RESET", settings.MasterName).Err()
}

// Options returns what a Sentinel shows of the master, most of its options among that.
func (c *Conn) Options(ctx context.Context) (map[string]string, error) {
	command := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", settings.MasterName)
	err := c.Process(ctx, command)
	return command.Val(), err
}

// AwaitNews calls notify whenever the Sentinel's view of the master changes, until ctx
// ends or the connection breaks.
func (c *Conn) AwaitNews(ctx context.Context, notify func()) error {
	news := c.Subscribe(ctx, "+switch-master", "+promoted-slave", "+sdown", "-sdown", "+reboot")
	defer news.Close()
	defer context.AfterFunc(ctx, func() { _ = news.Close() })()
	for {
		if _, err := news.ReceiveMessage(ctx); err != nil {
			return err
		}
		notify()
	}
}
