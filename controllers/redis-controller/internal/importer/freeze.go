package importer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/psync"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// A master refuses writes while it has fewer replicas than min-replicas-to-write. Unlike a pause, that leaves no write
// waiting to be acknowledged later. Unlike a demotion, it gives the Sentinels no reason to promote another server.
//
// frozenBase is added to the setting, so that the earlier value can be restored without having been kept anywhere.
const frozenBase = 900000

// servers are the connections to the whole source. They stay open through the cut-over, after which the names and
// addresses of its Services lead to our own servers.
type servers struct {
	master    *server.Client
	replicas  []*server.Client
	sentinels []*server.Client
	// version is the master's.
	version *version.Version
}

// dialAll passes over the replicas that do not answer.
func (s Source) dialAll(ctx context.Context) (*servers, error) {
	master, info, err := s.dialMaster(ctx)
	if err != nil {
		return nil, err
	}

	all := &servers{master: master}
	if all.version, err = version.ParseGeneric(info["redis_version"]); err != nil {
		all.close()
		return nil, fmt.Errorf("reading the source's version: %w", err)
	}
	all.replicas = withoutNil(server.MapConcurrently(info.ConnectedReplicas(), func(address string) *server.Client {
		replica, _ := s.dialServer(ctx, address)
		return replica
	}))
	if all.sentinels, err = s.dialSentinels(ctx); err != nil {
		all.close()
		return nil, err
	}
	return all, nil
}

// dataServers returns the master last.
func (s *servers) dataServers() []*server.Client {
	return slices.Concat(s.replicas, []*server.Client{s.master})
}

func (s *servers) close() {
	for _, client := range slices.Concat(s.dataServers(), s.sentinels) {
		_ = client.Close()
	}
}

// freeze makes the source refuse writes, and returns the position after its last. The replicas come first, where the
// setting takes effect if they are promoted. So no failover can open the source again.
func (s *servers) freeze(ctx context.Context, source Source) (psync.Position, error) {
	if err := checkScripts(ctx, s.master, s.version); err != nil {
		return psync.Position{}, err
	}
	for _, client := range s.dataServers() {
		if err := setFrozen(ctx, client, true); err != nil {
			return psync.Position{}, err
		}
	}
	if s.version.LessThan(version.MajorMinor(6, 2)) {
		// Such a server still runs a transaction that a client has queued before.
		if err := s.master.Send(ctx, "CLIENT", "KILL", "TYPE", "normal"); err != nil {
			return psync.Position{}, fmt.Errorf("disconnecting the source's clients: %w", err)
		}
	}

	info, err := s.master.InfoSections(ctx, "replication")
	if err != nil {
		return psync.Position{}, fmt.Errorf("reading the source's offset: %w", err)
	}
	if !info.IsMaster() || !s.hasOneMaster(ctx, source) {
		return psync.Position{}, errors.New("the source is failing over")
	}
	return psync.Position{ID: info.ID(), Offset: info.Offset()}, nil
}

// checkScripts refuses a source whose clients could go on writing. Before 6.2.7, a script ignores the freeze.
func checkScripts(ctx context.Context, master *server.Client, running *version.Version) error {
	if running.AtLeast(version.MustParseGeneric("6.2.7")) {
		return nil
	}

	calls, err := master.InfoSections(ctx, "commandstats")
	if err != nil {
		return fmt.Errorf("reading which commands the source has run: %w", err)
	}
	if calls["cmdstat_eval"] == "" && calls["cmdstat_evalsha"] == "" {
		return nil
	}
	return fmt.Errorf("the source has run Lua scripts, whose writes Redis %s cannot be made to refuse; upgrade it to "+
		"6.2.7 or later, or stop the clients that run scripts and send it CONFIG RESETSTAT", running)
}

// hasOneMaster is false if another server may have taken writes before it was frozen.
func (s *servers) hasOneMaster(ctx context.Context, source Source) bool {
	for _, replica := range s.replicas {
		info, err := replica.InfoSections(ctx, "replication")
		if err != nil || info.IsMaster() {
			return false
		}
	}
	if len(s.sentinels) == 0 {
		return true
	}

	named, err := source.askForMaster(ctx, s.sentinels[0])
	return err == nil && named == s.master.Address
}

// thaw connects again to each server whose connection has broken, as it does in a failover.
func (s *servers) thaw(ctx context.Context, source Source) error {
	var errs []error
	for _, client := range slices.Backward(s.dataServers()) {
		if setFrozen(ctx, client, false) == nil {
			continue
		}

		again, err := source.dialServer(ctx, client.Address)
		if err == nil {
			err = setFrozen(ctx, again, false)
			_ = again.Close()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func setFrozen(ctx context.Context, client *server.Client, frozen bool) error {
	const maxLagSetting = "min-slaves-max-lag"
	settings, err := client.GetConfig(ctx, protocol.MinReplicasSetting, maxLagSetting)
	if conn.IsReply(err) && !frozen {
		// Then it was never frozen.
		return nil
	}
	if err != nil {
		return fmt.Errorf("the source at %s must allow CONFIG, by which its writes are stopped: %w", client.Address, err)
	}
	if frozen && settings[maxLagSetting] == "0" {
		return fmt.Errorf("the source at %s must have a min-replicas-max-lag above 0, or its writes cannot be stopped",
			client.Address)
	}

	current, _ := strconv.Atoi(settings[protocol.MinReplicasSetting]) // The server has a number there.
	wanted := current % frozenBase
	if frozen {
		wanted += frozenBase
	}
	if wanted == current {
		return nil
	}

	if err := client.SetConfig(ctx, protocol.MinReplicasSetting, strconv.Itoa(wanted)); err != nil {
		return fmt.Errorf("setting min-replicas-to-write on the source at %s: %w", client.Address, err)
	}
	return nil
}

// dismissClients makes the source's clients look for the master again. A client remembers the Sentinels that it has
// found, so those must stop naming the old master. Nothing is lost if this fails: that master refuses writes.
func (s *servers) dismissClients(ctx context.Context, source Source) {
	for _, sentinel := range s.sentinels {
		_ = sentinel.Send(ctx, "SENTINEL", "REMOVE", source.MasterName)
	}
	for _, client := range slices.Concat(s.sentinels, s.dataServers()) {
		_ = client.Batch(ctx,
			redis.NewCmd(ctx, "CLIENT", "KILL", "TYPE", "normal"),
			redis.NewCmd(ctx, "CLIENT", "KILL", "TYPE", "pubsub"))
	}
}
