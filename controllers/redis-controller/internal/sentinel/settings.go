package sentinel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/build"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/sentinel/config"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

// maxPasswordBytes bounds a password from a Secret.
const maxPasswordBytes = 512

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

	if err := p.choosePasswords(ctx, first); err != nil {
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

func (p *clusterPass) choosePasswords(ctx context.Context, first bool) error {
	spec := &p.cluster.Spec
	previous := p.settings.Password

	sources := []passwordSource{
		{field: "spec", ref: spec.PasswordSecretRef, plain: spec.Password, target: &p.settings.Password},
		{field: "spec.sentinel", ref: spec.Sentinel.PasswordSecretRef, target: &p.settings.SentinelPassword},
	}
	for _, from := range sources {
		password, problem, err := p.readPassword(ctx, from)
		if err != nil {
			return err
		}
		if problem == "" {
			*from.target = password
			continue
		}

		message := from.field + ".passwordSecretRef: " + problem
		if first {
			// Starting without the password would leave the servers open.
			p.RequeueAfter(recheckSettled)
			return reconciler.Stall(v1beta1.ReasonPasswordMissing, message)
		}
		p.MarkStalled(v1beta1.ReasonPasswordMissing, message)
	}

	if !first && p.settings.Password != previous && p.settings.Password != "" {
		p.settings.Rotation = p.settings.Rotation.Start()
	}
	return nil
}

// passwordSource is where the spec gives one of the passwords.
type passwordSource struct {
	field string
	// plain is the password if ref is nil.
	ref   *v1beta1.SecretKey
	plain string
	// target is the setting that it goes into.
	target *string
}

// readPassword returns the password, or a problem that only the user can fix.
func (p *clusterPass) readPassword(ctx context.Context, from passwordSource) (password, problem string, err error) {
	if from.ref == nil {
		return from.plain, "", nil
	}

	password, err = secrets.ReadText(ctx, p.Reader(), p.key(from.ref.Name), from.ref.Key)
	if errors.Is(err, secrets.ErrNotText) || len(password) > maxPasswordBytes {
		return "", fmt.Sprintf("the key %q of Secret %q must hold text of at most %d bytes",
			from.ref.Key, from.ref.Name, maxPasswordBytes), nil
	}
	if mistake, ok := errors.AsType[*secrets.Error](err); ok {
		return "", mistake.Error(), nil
	}
	return password, "", err
}

// setClusterFacts fills in the settings that describe the whole cluster, which an agent cannot see from its
// pod.
func (p *clusterPass) setClusterFacts() {
	spec := &p.cluster.Spec
	p.settings.Host = p.cluster.SentinelHost()
	p.settings.MembersHost = p.cluster.MembersHost()
	p.settings.Members = max(int(spec.Size), len(p.members.pods))
	p.settings.Sentinels = max(int(spec.Sentinel.Replicas), len(p.sentinels.pods))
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
