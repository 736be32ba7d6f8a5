package children

// The default images.
const (
	RedisImage    = "redis:8.2.11"
	ExporterImage = "quay.io/oliver006/redis_exporter:v1.88.0"
)

const (
	// WithdrawnRedisImage lets a Lua script run any code: https://www.cve.org/CVERecord?id=CVE-2025-49844
	WithdrawnRedisImage = "redis:8.0.3"
	// WithdrawnExporterImage cannot turn off /scrape, by which any caller chooses what it reads.
	WithdrawnExporterImage = "quay.io/oliver006/redis_exporter:v1.74.0"
)
