package sentinel

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/common"
)

// chooseSettings works out the agents' settings from the spec and from the last ones. A part of the
// spec that is wrong stalls the resource, and its settings stay as they were.
func (p *clusterPass) chooseSettings(ctx context.Context) error {
	if err := p.loadSettings(ctx); err != nil {
		return err
	}

	first := p.settings.SystemPassword == ""
	if first {
		p.settings.SystemPassword = rand.Text()
		p.settings.Isolated = !p.hasPredecessorPods()
		// The predecessor set no maxmemory of its own.
		p.settings.Uncapped = p.hasPredecessorPods()
	} else if p.settings.Protocol == 0 {
		p.upgradeSettings()
	}
	p.settings.Protocol = protocol.Version

	if err := p.chooseUsers(ctx, first); err != nil {
		return err
	}
	if err := p.chooseTLS(ctx, first); err != nil {
		return err
	}
	p.setClusterFacts()
	p.chooseConfig(first)

	p.state.settings = p.settings
	return nil
}

// loadSettings reads the last settings. They are zero for a cluster that has had none.
func (p *clusterPass) loadSettings(ctx context.Context) error {
	var secret corev1.Secret
	if err := p.Find(ctx, p.cluster.Identity(build.Redis), p.cluster.SecretName(), &secret); err != nil {
		return err
	}

	stored, _, err := protocol.Decode(secret.Data[protocol.SettingsFile])
	usable := err == nil && stored.SystemPassword != ""
	if usable {
		p.settings = stored
	} else {
		// The running servers still have the last system password, which may be in memory.
		p.settings = p.state.settings
	}
	return nil
}

// upgradeSettings converts the settings of a release whose protocol had no version.
func (p *clusterPass) upgradeSettings() {
	// That release derived maxmemory only from a limit in the spec, and accepted one above the limit.
	resources := p.cluster.Spec.Resources
	hasLimit := resources != nil && !resources.Limits.Memory().IsZero()
	p.settings.Uncapped = !hasLimit || p.specSetsMaxMemory()

	// It never rotated the internal passwords, so whoever had any earlier password may know them.
	if p.settings.Password != "" {
		p.settings.Rotation = p.settings.Rotation.Start()
	}
}

// setClusterFacts fills in the settings that describe the whole cluster, which an agent cannot see from its
// pod.
func (p *clusterPass) setClusterFacts() {
	spec := &p.cluster.Spec
	p.settings.Host = p.cluster.SentinelHost()
	p.settings.MembersHost = p.cluster.MembersHost()
	// chooseCounts decides when a member that has been alone is told of others.
	if !p.isAlone() || p.settings.Members == 0 {
		p.settings.Members = len(p.members.podNames())
	}
	p.settings.Sentinels = len(p.sentinels.podNames())
	p.settings.Ephemeral = spec.DisablePersistence
	p.settings.Volatile = spec.DisablePersistence || p.cluster.ClaimTemplate() == nil
}

// chooseConfig keeps the last valid configuration. A new cluster has none, and gets the valid part of its own.
func (p *clusterPass) chooseConfig(first bool) {
	spec := &p.cluster.Spec

	redisConfig, redisErr := config.ForRedis(spec.Config, !spec.DisablePersistence, p.volumeSize())
	if redisErr == nil || first {
		p.settings.Redis = redisConfig
		p.settings.Fitted = config.FittedNames(spec.Config)
	}

	sentinelConfig, sentinelErr := config.ForSentinel(spec.Sentinel.CustomConfig, int(spec.Sentinel.Replicas))
	if sentinelErr == nil || first {
		p.settings.Sentinel = sentinelConfig
	}

	if err := errors.Join(redisErr, sentinelErr); err != nil {
		p.MarkStalled(common.ReasonInvalidSpec, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
}
