package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"slices"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// abandonedPauseTimeout is longer than any switchover refuses writes.
const abandonedPauseTimeout = 5 * time.Second

// memberConfig is the state of the Redis settings that come from the spec.
type memberConfig struct {
	// atStart is what the server started with, and wanted is what it should have now.
	atStart validatedConfig
	wanted  validatedConfig
	// revision is that of the settings that wanted comes from.
	revision string
	// tried holds the settings that were last validated, and unusable the reasons for those that were not worth trying.
	tried    map[string]string
	unusable map[string]string
	// needRestart names the changed settings that the server reads only when it starts.
	needRestart []string
	// inForce holds the wanted values that the server had at the last check. If it has another, someone else set that.
	inForce map[string]string

	memoryLimit int64
	// lastUnpaused is when a server without users was last seen outside a switchover.
	lastUnpaused time.Time
}

func (c *memberConfig) markNeedsRestart(name string) {
	if !slices.Contains(c.needRestart, name) {
		c.needRestart = append(c.needRestart, name)
	}
}

// validateSettings tries changed settings on a trial server. While any is refused, a running server
// keeps all that it has: a misspelt name must not revert the setting that was meant.
func (d *dataServer) validateSettings(ctx context.Context) error {
	c := &d.config

	// The limit can change while the container runs.
	c.memoryLimit = memoryLimit()
	fitted, unusable := d.settings.Fit(c.memoryLimit)
	if d.sharded {
		fitted, unusable = refuseReserved(fitted, unusable)
	}

	first := c.revision == ""
	if !first && maps.Equal(fitted, c.tried) && maps.Equal(unusable, c.unusable) {
		c.revision = d.revision
		return nil
	}

	next, err := d.program.validate(ctx, fitted, slices.Collect(maps.Keys(c.wanted.shown)))
	if err != nil {
		return err
	}
	maps.Copy(next.refused, unusable)
	for _, name := range slices.Sorted(maps.Keys(next.refused)) {
		log.Printf("The setting %s is refused: %s", name, next.refused[name])
	}
	if len(next.refused) > 0 && !first {
		next.accepted = c.wanted.accepted
		next.shown = c.wanted.shown
	}

	c.wanted = next
	c.revision = d.revision
	c.tried = fitted
	c.unusable = unusable
	c.needRestart = nil
	return nil
}

// agentSettings returns the settings in which the spec has no say.
func (m *member) agentSettings() map[string]string {
	settings := map[string]string{
		"slave-priority":    "0",
		"slave-announce-ip": m.ip,
		"masterauth":        m.settings.Password,
	}
	if m.core.Eligible() {
		settings["slave-priority"] = "1"
	}
	if m.choosesCompression() {
		settings["rdbcompression"] = "yes"
		if m.config.wanted.shown["appendonly"] == "yes" && m.core.MaySkipCompression(m.volume.freeBytes()) {
			settings["rdbcompression"] = "no"
		}
	}

	if !m.program.hasUsers() {
		settings["requirepass"] = m.settings.Password
		return settings
	}

	// This has an effect only while persistence is off.
	settings["rdb-del-sync-files"] = "yes"
	settings["masteruser"] = ""
	if m.controlsPort() {
		// The server knows no port of its own while the agent listens in its place.
		settings["slave-announce-port"] = m.port()
	}
	if m.settings.Isolated {
		settings["masteruser"] = protocol.ReplicaUser
		settings["masterauth"] = m.settings.PasswordOf(protocol.ReplicaUser)
	}
	return settings
}

// choosesCompression is false before Redis 7, which takes no settings while it loads.
func (m *member) choosesCompression() bool {
	_, given := m.config.wanted.shown["rdbcompression"]
	return !given && !m.hasCustomCommand() && m.program.atLeast(7, 0)
}

// configure changes the port, users and settings that differ from the wanted ones, and notes those that
// only a restart can change.
func (m *member) configure(ctx context.Context) error {
	return errors.Join(
		m.applyPort(ctx),
		m.applyAccess(ctx, m.wantedUsers),
		m.checkTLS(ctx),
		m.applySettings(ctx, m.agentSettings(), m.core.Loaded()),
		m.endAbandonedPause(ctx),
	)
}

// applySettings gives the server the agent's own settings and, once it has loaded its data, those of the spec.
func (d *dataServer) applySettings(ctx context.Context, own map[string]string, loaded bool) error {
	wanted := maps.Clone(own)
	if loaded {
		maps.Copy(wanted, d.config.wanted.shown)
	}
	names := settingOrder(wanted)
	current, err := d.client.GetConfig(ctx, names...)
	if err != nil {
		return err
	}

	var errs []error
	inForce := map[string]string{}
	for _, name := range names {
		leaveAlone := slices.Contains(d.config.needRestart, name) || protocol.BlocksWrites(name, current[name])
		if current[name] == wanted[name] {
			inForce[name] = wanted[name]
			continue
		}
		if leaveAlone {
			continue
		}

		if had, known := d.config.inForce[name]; known && had == wanted[name] {
			d.undone = d.undone.With("the setting " + name)
		}
		errs = append(errs, d.applySetting(ctx, name, wanted[name]))
	}
	d.config.inForce = inForce
	d.checkHiddenSettings()
	return errors.Join(errs...)
}

func (d *dataServer) applySetting(ctx context.Context, name, value string) error {
	err := d.client.SetConfig(ctx, name, value)
	if err == nil {
		log.Print("Set ", name)
		return nil
	}

	wanted := d.config.wanted.shown[name]
	changedSinceStart := wanted != d.config.atStart.shown[name]
	// A custom command starts the server without the settings, and the controller does not restart it for them.
	neverGiven := d.hasCustomCommand() && wanted != ""
	if conn.IsReply(err) && (changedSinceStart || neverGiven) {
		d.config.markNeedsRestart(name)
		return nil
	}

	// The server's reply is left out, because it can quote the value.
	return fmt.Errorf("%s cannot be set", name)
}

// checkHiddenSettings compares the settings that the server cannot show, such as a module, with
// those that it started with.
func (d *dataServer) checkHiddenSettings() {
	c := &d.config
	names := slices.Collect(maps.Keys(c.atStart.accepted))
	names = slices.AppendSeq(names, maps.Keys(c.wanted.accepted))

	for _, name := range names {
		_, shown := c.wanted.shown[name]
		if !shown && c.wanted.accepted[name] != c.atStart.accepted[name] {
			c.markNeedsRestart(name)
		}
	}
}

// settingOrder returns the names of settings in the order in which to set them. Eviction is turned
// off before maxmemory changes, and on after it, so that no key goes that the new settings would keep.
func settingOrder(wanted map[string]string) []string {
	const policy = "maxmemory-policy"

	names := slices.Sorted(maps.Keys(wanted))
	if wanted[policy] == "noeviction" {
		return moveToFront(names, policy)
	}
	return names
}

func moveToFront(names []string, first string) []string {
	at := slices.Index(names, first)
	if at < 0 {
		return names
	}
	return slices.Concat([]string{first}, names[:at], names[at+1:])
}

// endAbandonedPause lets a server before 6.2 accept writes again, if a switchover died while it refused them.
func (m *member) endAbandonedPause(ctx context.Context) error {
	if m.program.hasUsers() {
		return nil
	}

	const setting = protocol.MinReplicasSetting
	current, err := m.client.GetConfig(ctx, setting)
	if current[setting] != protocol.MinReplicasPaused || m.core.Leaving() {
		m.config.lastUnpaused = time.Now()
	}
	if err != nil {
		return err
	}
	if time.Since(m.config.lastUnpaused) < abandonedPauseTimeout {
		return nil
	}
	return m.client.SetConfig(ctx, setting, cmp.Or(m.config.wanted.shown[setting], "0"))
}
