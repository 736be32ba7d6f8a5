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

// maxCachesRead limits the API requests of one pass. The shards of further caches are dialled by name.
const maxCachesRead = 64

// shardHostPattern matches memcached-<cache>-<position>.memcached-<cache>[.<namespace>[.svc]].
var shardHostPattern = regexp.MustCompile(`^memcached-([^.]+)-(\d{1,3})\.memcached-([^.]+)(?:\.([^.]+)(?:\.svc)?)?$`)

// shard identifies a pod of a Memcached.
type shard struct {
	cacheName string
	position  int
}

// shardAddresses maps the host of each server that is a shard of a Memcached to the IP address of that shard's own
// Service. Routers dial that address because it is stable. After a pod is replaced, the cluster's DNS can resolve
// its name to the old pod for another 30 seconds.
func shardAddresses(
	ctx context.Context, reader client.Reader, namespace string, servers []route.Server,
) (map[string]string, error) {
	addressByHost := map[string]string{}
	addressesByCache := map[string][]string{}

	for _, server := range servers {
		shard, isShard := parseShard(server, namespace)
		if !isShard {
			continue
		}

		addresses, alreadyRead := addressesByCache[shard.cacheName]
		if !alreadyRead && len(addressesByCache) < maxCachesRead {
			var err error
			addresses, err = readCacheAddresses(ctx, reader, namespace, shard.cacheName)
			if err != nil {
				return nil, err
			}
			addressesByCache[shard.cacheName] = addresses
		}

		if shard.position < len(addresses) && addresses[shard.position] != "" {
			addressByHost[server.Host] = addresses[shard.position]
		}
	}
	return addressByHost, nil
}

// parseShard reports whether a server is named like a shard of a Memcached in namespace, and of which.
func parseShard(server route.Server, namespace string) (shard, bool) {
	match := shardHostPattern.FindStringSubmatch(server.Host)
	if match == nil || server.Port != memcached.Port {
		return shard{}, false
	}

	cacheOfPod := match[1]
	cacheOfService := match[3]
	hostNamespace := match[4]
	if cacheOfPod != cacheOfService || (hostNamespace != "" && hostNamespace != namespace) {
		return shard{}, false
	}

	position, _ := strconv.Atoi(match[2])
	return shard{cacheName: cacheOfPod, position: position}, true
}

// readCacheAddresses returns status.addresses of a Memcached, or nothing if the Memcached or its CRD is missing.
func readCacheAddresses(ctx context.Context, reader client.Reader, namespace, name string) ([]string, error) {
	var cache v1alpha1.Memcached
	err := reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &cache)
	if client.IgnoreNotFound(err) != nil && !meta.IsNoMatchError(err) {
		return nil, fmt.Errorf("reading the addresses of Memcached %s: %w", name, err)
	}
	return cache.Status.Addresses, nil
}
