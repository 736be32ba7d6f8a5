package server

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
)

// helloChannel carries the messages by which Sentinels tell each other about the master.
const helloChannel = "__sentinel__:hello"

// Announcement tells a Sentinel who is master.
type Announcement struct {
	Master string
	Epoch  int64
	// Peers are the Sentinels to introduce. The receiver may be among them.
	Peers []replication.Sentinel
}

// Announce sends an announcement to the Sentinel at an address.
func Announce(ctx context.Context, s protocol.Settings, address string, announcement Announcement) error {
	return With(ctx, conn.ToSentinels(s), address, func(client *Client) error {
		return client.Announce(ctx, s, announcement)
	})
}

// Announce tells a Sentinel the master and its peers. It imitates their hello messages, so a
// Sentinel with a later epoch keeps its own view. SENTINEL REMOVE and MONITOR would reset the
// epoch, and the Sentinel would then be overruled by any peer.
func (c *Client) Announce(ctx context.Context, s protocol.Settings, announcement Announcement) error {
	state, err := c.SentinelState(ctx)
	if err != nil {
		return err
	}

	var commands []redis.Cmder
	if state.Master == "" {
		commands = monitorCommands(ctx, s, announcement.Master)
	}
	for address, id := range announcement.senders(state) {
		commands = append(commands, newCommand(ctx, "PUBLISH", helloChannel, announcement.hello(address, id)))
	}

	// Error replies do not count: the agent reports a refused option, and may have been first to monitor.
	err = c.Batch(ctx, commands...)
	if err != nil && !conn.IsReply(err) {
		return err
	}

	state, err = c.SentinelState(ctx)
	if err != nil {
		return err
	}
	if state.Master != announcement.Master {
		return fmt.Errorf("it still names %q", state.Master)
	}
	return nil
}

// monitorCommands must be sent in one batch, or the Sentinel would connect before it has the password.
func monitorCommands(ctx context.Context, s protocol.Settings, master string) []redis.Cmder {
	host, port := conn.SplitAddress(master)
	commands := []redis.Cmder{
		newCommand(ctx, "SENTINEL", "MONITOR", protocol.MasterName, host, port, strconv.Itoa(s.Quorum())),
	}
	for _, option := range SentinelOptions(s) {
		commands = append(commands, optionCommands(ctx, s, option)...)
	}
	return commands
}

// senders returns the IDs, by address, of the Sentinels in whose names to send hello messages.
func (a Announcement) senders(receiver replication.SentinelState) map[string]string {
	senders := map[string]string{}
	for _, peer := range a.Peers {
		if peer.ID != "" && peer.ID != receiver.ID {
			senders[peer.Address] = peer.ID
		}
	}
	if len(senders) > 0 {
		return senders
	}
	if len(receiver.Peers) > 0 {
		return receiver.Peers
	}

	if receiver.Master != "" && receiver.Master != a.Master {
		// A hello message needs a sender. This one never votes, and the next reset removes it.
		senders[protocol.DetachedAddress] = strings.Repeat("0", 40)
	}
	return senders
}

func (a Announcement) hello(senderAddress, senderID string) string {
	senderHost, senderPort := conn.SplitAddress(senderAddress)
	masterHost, masterPort := conn.SplitAddress(a.Master)
	epoch := strconv.FormatInt(a.Epoch, 10)

	return strings.Join([]string{
		senderHost, senderPort, senderID, epoch,
		protocol.MasterName, masterHost, masterPort, epoch,
	}, ",")
}
