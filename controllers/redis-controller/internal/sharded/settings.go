package sharded

import (
	"context"
	"strings"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/agents"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

// chooseSettings works out the agents' settings from the spec and from the last ones. A part of the spec that is
// wrong stalls the resource, and its settings stay as they were.
func (p *clusterPass) chooseSettings(ctx context.Context) error {
	if !p.hasRun() {
		if err := checkImage(p.cluster.Spec.Image); err != nil {
			return err
		}
	}

	p.keeper = p.newKeeper()
	first, err := p.keeper.Load(ctx, p.state.settings, p.isTakingOver())
	if err != nil {
		return err
	}
	if err := p.keeper.Choose(ctx, first); err != nil {
		return err
	}
	p.chooseConfig(first)

	p.settings.Host = p.cluster.Host()
	p.settings.MembersHost = p.cluster.MembersHost()
	p.settings.Ephemeral = !p.savesData()
	p.settings.Volatile = !p.savesData() || !p.hasClaims()
	p.settings.Sharding.Replicas = p.cluster.Replicas()
	p.settings.Sharding.SecureBus = p.settings.Isolated
	p.settings.Sharding.Closed = p.isRestoring()

	p.state.settings = p.settings
	return nil
}

func (p *clusterPass) newKeeper() *agents.Keeper {
	spec := &p.cluster.Spec
	return &agents.Keeper{
		Pass:     p.Pass,
		Resource: p.cluster.DistributedRedisCluster,
		Settings: &p.settings,
		Memory:   &p.state.agents,

		PasswordsInForce: &p.cluster.Status.PasswordsInForce,

		Spec:     spec.Access,
		Password: agents.Password{Field: "spec.passwordSecret", Ref: spec.PasswordSecret},

		Secrets: p.cluster.Secrets(),
		Names: agents.CertificateNames{
			Subject:   "drc-" + p.cluster.Name,
			Required:  p.cluster.RequiredHostNames(),
			Issued:    p.cluster.IssuedHostNames(),
			PodDomain: p.cluster.PodDomain(),
		},
		HasServed: p.cluster.Status.Formed || p.isTakingOver(),
	}
}

// chooseConfig keeps the last valid configuration. A new cluster has none, and gets the valid part of its own.
func (p *clusterPass) chooseConfig(first bool) {
	spec := &p.cluster.Spec
	redisConfig, err := config.ForShards(spec.Config, spec.Command, p.volumeSize())
	if err == nil || first {
		// An error in the command is part of err.
		fromCommand, _ := config.ParseArguments(spec.Command)
		p.settings.Redis = redisConfig
		p.settings.Fitted = config.FittedNames(labels.Merge(spec.Config, fromCommand))
	}
	if err != nil {
		p.MarkStalled(common.ReasonInvalidSpec, strings.ReplaceAll(err.Error(), "\n", "; "))
	}
}

// adjustSettings changes the settings that depend on what the agents report.
func (p *clusterPass) adjustSettings(observed observation) {
	p.keeper.Advance(observed.agents)

	// Only a takeover starts without isolation, and nothing leads back there.
	if !p.settings.Isolated {
		p.keeper.UpdateIsolation(observed.agents, len(observed.Members), p.isTakingOver())
		p.settings.Sharding.SecureBus = p.settings.Isolated
	}
	if !p.isTakingOver() {
		p.keeper.EnableMaxMemory(observed.agents, len(observed.Members))
	}
	p.state.settings = p.settings
}
