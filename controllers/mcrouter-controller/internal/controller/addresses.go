package controller

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/mcrouter-controller/internal/route"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// maxCachesRead bounds the requests of one pass. Further shards are reached by name.
const maxCachesRead = 64

// shardHost matches <pod>.<service>, with or without .<namespace>.svc.
var shardHost = regexp.MustCompile(`^memcached-([^.]+)-(\d{1,3})\.memcached-([^.]+)(?:\.([^.]+)(?:\.svc)?)?$`)

// shardAt tells which shard of a Memcached in namespace a server is, if any.
func shardAt(server route.Server, namespace string) (cache string, position int, found bool) {
	parts := shardHost.FindStringSubmatch(server.Host)
	if parts == nil || server.Port != memcached.Port {
		return "", 0, false
	}
	if parts[1] != parts[3] || parts[4] != "" && parts[4] != namespace {
		return "", 0, false
	}
	position, _ = strconv.Atoi(parts[2])
	return parts[1], position, true
}

// shardAddresses returns the lasting addresses of the servers that are shards of a Memcached.
// After a pod is replaced, the cluster's DNS may give its old address for another 30 s.
func shardAddresses(
	ctx context.Context, reader client.Reader, namespace string, servers []route.Server,
) (map[string]string, error) {
	addresses := map[string]string{}
	published := map[string][]string{}
	for _, server := range servers {
		name, position, found := shardAt(server, namespace)
		if !found {
			continue
		}
		if _, read := published[name]; !read && len(published) < maxCachesRead {
			var cache v1alpha1.Memcached
			err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &cache)
			if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
				return nil, fmt.Errorf("reading the addresses of Memcached %s: %w", name, err)
			}
			published[name] = cache.Status.Addresses
		}
		if position < len(published[name]) && published[name][position] != "" {
			addresses[server.Host] = published[name][position]
		}
	}
	return addresses, nil
}
