package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/settings"
)

// A master refuses writes, with NOREPLICAS, while it has fewer replicas than MinReplicasSetting asks for.
// Unlike a pause, that leaves no write waiting to be acknowledged later. Unlike a demotion, it lets
// replicas catch up, and leaves the choice of the master to the Sentinels.
const (
	MinReplicasSetting = "min-slaves-to-write"
	// fencedValue is set by Fence, and HeldValue by HoldWrites on a server before 6.2.
	fencedValue = "999999"
	HeldValue   = "1000000"
)

// IsFence reports whether a setting has the value by which Fence or HoldWrites stops writes.
func IsFence(name, value string) bool {
	return (name == MinReplicasSetting || name == "min-replicas-to-write") && (value == fencedValue || value == HeldValue)
}

// IsBusy reports whether err is the answer of a server that is running a long script.
func IsBusy(err error) bool { return redis.HasErrorPrefix(err, "BUSY") }

// SetTimeout changes how long the connection waits for an answer.
func (c *Conn) SetTimeout(timeout time.Duration) { c.Client = c.WithTimeout(timeout) }

// Fence makes the server refuse writes. In the same step it disconnects its clients, which
// discards the acknowledgements that it has not sent yet.
func (c *Conn) Fence(ctx context.Context) error {
	refuse := redis.NewCmd(ctx, "CONFIG", "SET", MinReplicasSetting, fencedValue)
	return c.batch(ctx, append([]redis.Cmder{refuse}, c.dropCommands(ctx)...)...)
}

// Unfence gives a fenced server that value of MinReplicasSetting. It changes no other server.
func (c *Conn) Unfence(ctx context.Context, value string) error {
	have, err := c.Settings(ctx, []string{MinReplicasSetting})
	if err != nil || have[MinReplicasSetting] != fencedValue {
		return err
	}
	return c.ConfigSet(ctx, MinReplicasSetting, value).Err()
}

// Sections returns those sections of INFO. Before Redis 7, each takes a command.
func (c *Conn) Sections(ctx context.Context, names ...string) (Info, error) {
	var commands []redis.Cmder
	for _, name := range names {
		commands = append(commands, redis.NewStringCmd(ctx, "INFO", name))
	}
	if err := c.batch(ctx, commands...); err != nil {
		return nil, err
	}
	var text strings.Builder
	for _, command := range commands {
		if section, ok := command.(*redis.StringCmd); ok {
			text.WriteString(section.Val())
		}
	}
	return parseInfo(text.String()), nil
}

// Connected returns the addresses of the servers that copy this one, or have begun to.
func (i Info) Connected() (addresses []string) {
	for n := range i.Int("connected_slaves") {
		// A client that only downloads a snapshot has no port.
		if replica := i.pairs(fmt.Sprint("slave", n)); replica.Int("port") != 0 {
			addresses = append(addresses, net.JoinHostPort(replica["ip"], replica["port"]))
		}
	}
	return addresses
}

// Attachment asks a member how it stands to the master at that address.
func (c *Conn) Attachment(ctx context.Context, master string) (fence.Member, error) {
	asked := time.Now()
	info, err := c.Sections(ctx, "replication")
	if err != nil {
		return fence.Member{}, err
	}
	return fence.Member{
		Address:   c.Address,
		Asked:     asked,
		Master:    info["role"] == "master",
		FollowsUs: net.JoinHostPort(info["master_host"], info["master_port"]) == master,
		Eligible:  info.Int("slave_priority") > 0,
		ID:        info["master_replid"],
		Offset:    info.Offset(),
	}, nil
}

// Vote asks a Sentinel how it stands to the master at that address.
func (c *Conn) Vote(ctx context.Context, master string) (fence.Vote, error) {
	vote := fence.Vote{Address: c.Address, Asked: time.Now()}
	named := redis.NewStringSliceCmd(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", settings.MasterName)
	state := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", settings.MasterName)
	err := c.batch(ctx, named, state)
	if errors.Is(named.Err(), redis.Nil) {
		// It watches nothing yet.
		return vote, nil
	}
	if err != nil {
		return vote, err
	}
	if len(named.Val()) != 2 {
		return vote, fmt.Errorf("the Sentinel names %q as master", named.Val())
	}

	watched := Info(state.Val())
	vote.NamesUs = net.JoinHostPort(named.Val()[0], named.Val()[1]) == master
	vote.NamesOther = !vote.NamesUs
	vote.Epoch = watched.Int("config-epoch")
	if net.JoinHostPort(watched["ip"], watched["port"]) != master {
		// The leader of a failover names the new master while it still describes the old one.
		return vote, nil
	}
	flags := watched["flags"]
	vote.Replacing = strings.Contains(flags, "o_down") || strings.Contains(flags, "failover_in_progress")
	// As in sentinelCheckSubjectivelyDown: https://github.com/redis/redis/blob/8.0/src/sentinel.c
	silence := watched.Int("last-ping-sent")
	if silence == 0 && strings.Contains(flags, "disconnected") {
		silence = watched.Int("last-ok-ping-reply")
	}
	vote.Silence = time.Duration(silence) * time.Millisecond
	return vote, nil
}
