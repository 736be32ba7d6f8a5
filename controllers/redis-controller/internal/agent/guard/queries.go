package guard

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agent/fence"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// askMember asks another member about its replication from the master at an address.
func askMember(ctx context.Context, client *server.Client, master string) (fence.Member, error) {
	asked := time.Now()
	info, err := client.InfoSections(ctx, "replication")
	if err != nil {
		return fence.Member{}, err
	}

	return fence.Member{
		Address:   client.Address,
		Asked:     asked,
		Master:    info.IsMaster(),
		FollowsUs: info.MasterAddress() == master,
		Eligible:  info.IsEligible(),
		ID:        info.ID(),
		Offset:    info.Offset(),
	}, nil
}

// askSentinel asks a Sentinel what it thinks of the master at an address.
func askSentinel(ctx context.Context, client *server.Client, master string) (fence.Vote, error) {
	vote := fence.Vote{Address: client.Address, Asked: time.Now()}

	named := redis.NewStringSliceCmd(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", protocol.MasterName)
	described := redis.NewMapStringStringCmd(ctx, "SENTINEL", "MASTER", protocol.MasterName)
	err := client.Batch(ctx, named, described)
	if errors.Is(named.Err(), redis.Nil) {
		// It monitors nothing yet.
		return vote, nil
	}
	if err != nil {
		return vote, err
	}
	if len(named.Val()) != 2 {
		return vote, fmt.Errorf("the Sentinel names %q as master", named.Val())
	}

	fields := replication.Info(described.Val())
	vote.NamesUs = net.JoinHostPort(named.Val()[0], named.Val()[1]) == master
	vote.NamesOther = !vote.NamesUs
	vote.Epoch = fields.Int("config-epoch")
	if net.JoinHostPort(fields["ip"], fields["port"]) != master {
		// The leader of a failover names the new master while it still describes the old one.
		return vote, nil
	}

	flags := fields["flags"]
	vote.Replacing = strings.Contains(flags, "o_down") || strings.Contains(flags, "failover_in_progress")

	// As in sentinelCheckSubjectivelyDown: https://github.com/redis/redis/blob/8.0/src/sentinel.c
	silence := fields.Int("last-ping-sent")
	if silence == 0 && strings.Contains(flags, "disconnected") {
		silence = fields.Int("last-ok-ping-reply")
	}
	vote.Silence = time.Duration(silence) * time.Millisecond
	return vote, nil
}
