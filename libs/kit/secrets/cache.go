package secrets

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kind belongs in app.App.Referenced of a controller that uses Cache.
var Kind = corev1.SchemeGroupVersion.WithKind("Secret")

// Cache holds the Secrets of one resource, and reads one again when its version changes.
// It is not safe for concurrent use.
type Cache struct {
	// Versions is a cache of the metadata of Secrets.
	Versions client.Reader
	// ServeStale returns the last known data of a Secret that cannot be read. Deleting a
	// namespace also deletes the Secrets that a finalizer needs.
	ServeStale bool

	entries map[client.ObjectKey]*cacheEntry
}

type cacheEntry struct {
	// version is as of the last read. It is empty for a missing Secret.
	version string
	// data is nil until the Secret has been read.
	data map[string][]byte
	used bool
}

// Data returns the data of a Secret. The errors are those of Get.
func (c *Cache) Data(ctx context.Context, apiReader client.Reader, name client.ObjectKey) (map[string][]byte, error) {
	if c.entries == nil {
		c.entries = map[client.ObjectKey]*cacheEntry{}
	}
	if c.entries[name] == nil {
		c.entries[name] = &cacheEntry{}
	}
	entry := c.entries[name]
	entry.used = true

	version := c.version(ctx, name)
	if version != "" && version == entry.version && entry.data != nil {
		return entry.data, nil
	}

	secret, err := Get(ctx, apiReader, name)
	if err == nil {
		entry.version = version
		entry.data = secret.Data
		return entry.data, nil
	}
	if errors.Is(err, ErrNotFound) {
		entry.version = version
	}
	if c.ServeStale && entry.data != nil {
		return entry.data, nil
	}
	return nil, err
}

// Changed reports whether a Secret that is in use has changed since it was last read.
func (c *Cache) Changed(ctx context.Context) bool {
	for name, entry := range c.entries {
		if entry.used && c.version(ctx, name) != entry.version {
			return true
		}
	}
	return false
}

// MarkUnused makes Changed ignore each Secret until Data is called for it again.
func (c *Cache) MarkUnused() {
	for _, entry := range c.entries {
		entry.used = false
	}
}

func (c *Cache) version(ctx context.Context, name client.ObjectKey) string {
	metadata := &metav1.PartialObjectMetadata{}
	metadata.SetGroupVersionKind(Kind)
	if err := c.Versions.Get(ctx, name, metadata); err != nil {
		return ""
	}
	return metadata.ResourceVersion
}
