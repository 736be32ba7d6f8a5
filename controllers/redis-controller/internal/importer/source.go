package importer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// Source is the outside master, and what opens it.
type Source struct {
	protocol.Source
	Password         string
	SentinelPassword string
	// Config is nil for plaintext. It needs no ServerName.
	Config *tls.Config
}

// dialer verifies a server that is known only by its IP address by the name in the spec.
func (s Source) dialer(login conn.Login, address string) conn.Dialer {
	if s.Config == nil {
		return conn.ToOutsider(login, nil)
	}

	host, _ := conn.SplitAddress(address)
	if net.ParseIP(host) != nil {
		host, _ = conn.SplitAddress(s.Address)
	}
	config := s.Config.Clone()
	config.ServerName = cmp.Or(s.ServerName, host)
	return conn.ToOutsider(login, config)
}

func (s Source) serverDialer(address string) conn.Dialer {
	return s.dialer(conn.Login{User: s.User, Password: s.Password}, address)
}

func (s Source) dialServer(ctx context.Context, address string) (*server.Client, error) {
	client, err := server.Dial(ctx, s.serverDialer(address).WithReplyTimeout(replyTimeout), address)
	if err != nil {
		return nil, fmt.Errorf("the source at %s: %w", address, err)
	}
	return client, nil
}

func (s Source) dialSentinel(ctx context.Context, address string) (*server.Client, error) {
	client, err := server.Dial(ctx, s.dialer(conn.Login{Password: s.SentinelPassword}, address), address)
	if err != nil {
		return nil, fmt.Errorf("the source's Sentinel at %s: %w", address, err)
	}
	return client, nil
}

func (s Source) hasSentinels() bool {
	return s.MasterName != ""
}

// dialMaster connects to the master, and returns its INFO too.
func (s Source) dialMaster(ctx context.Context) (*server.Client, replication.Info, error) {
	address, err := s.masterAddress(ctx)
	if err != nil {
		return nil, nil, err
	}
	master, err := s.dialServer(ctx, address)
	if err != nil {
		return nil, nil, err
	}

	info, err := master.Info(ctx)
	if err == nil {
		err = checkMaster(info)
	}
	if err != nil {
		_ = master.Close()
		return nil, nil, fmt.Errorf("the source at %s: %w", address, err)
	}
	return master, info, nil
}

func checkMaster(info replication.Info) error {
	switch {
	case info["redis_mode"] == "sentinel" || info["server_mode"] == "sentinel":
		return errors.New("it is a Sentinel; give it in spec.import.sentinel")
	case info.Int("cluster_enabled") == 1:
		return errors.New("it is one shard of a Redis Cluster, and has only a part of the data")
	case !info.IsMaster():
		return errors.New("it is a replica; give the master, or its Sentinel")
	case info.ID() == "":
		return errors.New("it is older than Redis 4.0")
	default:
		return nil
	}
}

func (s Source) masterAddress(ctx context.Context) (string, error) {
	if !s.hasSentinels() {
		return s.Address, nil
	}

	sentinel, err := s.dialSentinel(ctx, s.Address)
	if err != nil {
		return "", err
	}
	defer sentinel.Close()
	return s.askForMaster(ctx, sentinel)
}

func (s Source) askForMaster(ctx context.Context, sentinel *server.Client) (string, error) {
	address, err := sentinel.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", s.MasterName).StringSlice()
	if errors.Is(err, redis.Nil) || (err == nil && len(address) != 2) {
		return "", fmt.Errorf("the source's Sentinel knows no master named %q", s.MasterName)
	}
	if err != nil {
		return "", fmt.Errorf("asking the source's Sentinel for the master: %w", err)
	}
	return net.JoinHostPort(address[0], address[1]), nil
}

// dialSentinels connects to the Sentinel in the spec, and to those of its peers that answer.
func (s Source) dialSentinels(ctx context.Context) ([]*server.Client, error) {
	if !s.hasSentinels() {
		return nil, nil
	}
	first, err := s.dialSentinel(ctx, s.Address)
	if err != nil {
		return nil, err
	}

	peers := redis.NewMapStringStringSliceCmd(ctx, "SENTINEL", "SENTINELS", s.MasterName)
	if err := first.Process(ctx, peers); err != nil {
		_ = first.Close()
		return nil, fmt.Errorf("listing the source's Sentinels: %w", err)
	}
	others := server.MapConcurrently(peers.Val(), func(peer map[string]string) *server.Client {
		// A Sentinel also lists the peers that are gone.
		client, _ := s.dialSentinel(ctx, net.JoinHostPort(peer["ip"], peer["port"]))
		return client
	})
	return append([]*server.Client{first}, withoutNil(others)...), nil
}
