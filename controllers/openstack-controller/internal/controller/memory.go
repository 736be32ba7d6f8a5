package controller

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
)

// memory spares a cloud's services from being asked the same in every pass. Losing it
// costs a few requests, and no write.
type memory struct {
	uid     types.UID
	session *identity.Session
	// answers maps a question to its last answer.
	answers sync.Map
}

type answer struct {
	digest string
	until  time.Time
	err    error
}

func (c *controller) memoryOf(cloud *v1alpha1.OpenStack) *memory {
	key := client.ObjectKeyFromObject(cloud)
	stored, _ := c.memories.Load(key)
	remembered, ok := stored.(*memory)
	if !ok || remembered.uid != cloud.UID {
		remembered = &memory{uid: cloud.UID}
		c.memories.Store(key, remembered)
	}
	return remembered
}

// recall returns the last answer to question if digest is the same and the answer has not
// expired, and else asks again. ask says how long its answer is good for.
func (m *memory) recall(question, digest string, ask func() (time.Duration, error)) error {
	stored, _ := m.answers.Load(question)
	if last, ok := stored.(answer); ok && last.digest == digest && time.Now().Before(last.until) {
		return last.err
	}
	good, err := ask()
	m.answers.Store(question, answer{digest, time.Now().Add(good), err})
	return err
}
