package sentinel

import (
	"context"
	"errors"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/common"
)

// chooseSettings works out the agents' settings from the spec and from the last ones. A part of the
// spec that is wrong stalls the resource, and its settings stay as they were.
func (p *clusterPass) chooseSettings(ctx context.Context) error {
	p.keeper = p.newKeeper()
	first, err := p.keeper.Load(ctx, p.state.settings, p.hasPredecessorPods())
	if err != nil {
		return err
	}
	if p.settings.Protocol == 0 {
		p.upgradeSettings()
	}

	if err := p.keeper.Choose(ctx, first); err != nil {
		return err
	}
	p.setClusterFacts()
	p.chooseConfig(first)
	p.loadWhileReceiving(ctx)

	p.state.settings = p.settings
	return nil
}

func (p *clusterPass) newKeeper() *agents.Keeper {
	spec := &p.cluster.Spec
	return &agents.Keeper{
		Pass:     p.Pass,
		Resource: p.cluster.RedisCluster,
		Settings: &p.settings,
		Memory:   &p.state.agents,

		PasswordsInForce: &p.cluster.Status.PasswordsInForce,

		Spec:             spec.Access,
		Password:         agents.Password{Field: "spec.passwordSecretRef", Ref: spec.PasswordSecretRef, Plain: spec.Password},
		SentinelPassword: agents.Password{Field: "spec.sentinel.passwordSecretRef", Ref: spec.Sentinel.PasswordSecretRef},

		Secrets: p.cluster.Secrets(),
		Names: agents.CertificateNames{
			Subject:   p.cluster.RedisName(),
			Required:  p.cluster.RequiredHostNames(),
			Issued:    p.cluster.IssuedHostNames(),
			PodDomain: p.cluster.PodDomain(),
		},
		HasServed: p.cluster.Status.Master != "",
	}
}

// adjustSettings changes the settings that depend on what the agents report.
func (p *clusterPass) adjustSettings(observed observation) {
	p.keeper.Advance(observed.agents)
	p.keeper.UpdateIsolation(observed.agents, len(observed.Members)+len(observed.Sentinels), p.hasPredecessorPods())
	if !p.hasPredecessorPods() {
		p.keeper.EnableMaxMemory(observed.agents, len(observed.Members))
	}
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
