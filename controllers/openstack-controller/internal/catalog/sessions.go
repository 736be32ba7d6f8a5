package catalog

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
	identityv1 "github.com/flotilla/flotilla/libs/apis/identity/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/syncmap"
)

const (
	// retryAfterRefusal is long because repeated wrong passwords can lock the admin out.
	retryAfterRefusal = 30 * time.Second
	// retryAfterFailure lets all the passes that waited for one login share its failure. If Keystone
	// hangs, they would otherwise run into the timeout one after another.
	retryAfterFailure = 2 * time.Second
)

// sessionCache holds one session for each cloud, which all resources of that cloud share.
type sessionCache struct {
	byCloud syncmap.Map[identityv1.CloudRef, *cachedSession]
}

// withSession calls use with the cloud's session, and logs in first if necessary.
func (c *sessionCache) withSession(
	ctx context.Context, cloud identityv1.CloudRef, login identity.Login, use func(*identity.Session) error,
) error {
	cached := c.byCloud.LoadOrStore(cloud, &cachedSession{})
	session, err := cached.get(ctx, login)
	if err != nil {
		return err
	}

	err = use(session)
	if errors.Is(err, identity.ErrRefused) {
		// The token was revoked. The password may still be good, so the next pass logs in again.
		c.byCloud.CompareAndDelete(cloud, cached)
	}
	return err
}

// forget drops the session of a cloud that is gone.
func (c *sessionCache) forget(cloud identityv1.CloudRef) {
	c.byCloud.Delete(cloud)
}

// cachedSession is the result of the last attempt to log in to a cloud, whether or not it succeeded.
type cachedSession struct {
	mutex   sync.Mutex
	login   identity.Login
	session *identity.Session
	err     error
	expires time.Time
}

// get returns the cached result, unless it has expired or is for another login.
func (c *cachedSession) get(ctx context.Context, login identity.Login) (*identity.Session, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	if c.login == login && !time.Now().After(c.expires) {
		return c.session, c.err
	}

	c.login = login
	c.session, c.err = identity.Open(ctx, login)
	switch {
	case c.err == nil:
		c.expires = c.session.RenewAt
	case errors.Is(c.err, identity.ErrRefused):
		c.expires = time.Now().Add(retryAfterRefusal)
	default:
		c.expires = time.Now().Add(retryAfterFailure)
	}
	return c.session, c.err
}
