package progress

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/flotilla/flotilla/controllers/arango-replication-controller/internal/syncmaster"
	replicationv1 "github.com/flotilla/flotilla/libs/apis/replication/v1"
)

// These keep the status small, however many shards there are.
const (
	maxDatabases         = 32
	maxErrorsPerDatabase = 10
	maxErrors            = 30
)

// database collects the shards of one database.
type database struct {
	name    string
	total   int32
	running int32
	failed  []syncmaster.Shard
}

// summarizeDatabases describes the databases that most need attention, and counts the others. The
// result does not depend on the order of shards, which can differ between two replies of a server.
func summarizeDatabases(shards []syncmaster.Shard) (summaries map[string]replicationv1.Database, omitted int32) {
	databases := groupByDatabase(shards)
	slices.SortFunc(databases, func(a, b *database) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.name, b.name))
	})
	shown := databases[:min(len(databases), maxDatabases)]

	summaries = map[string]replicationv1.Database{}
	errorsLeft := maxErrors
	for _, db := range shown {
		shardErrors := db.shardErrors(min(maxErrorsPerDatabase, errorsLeft))
		errorsLeft -= len(shardErrors)

		summaries[syncmaster.Shorten(db.name)] = replicationv1.Database{
			ShardsTotal:  db.total,
			ShardsInSync: db.running,
			Errors:       shardErrors,
		}
	}
	return summaries, int32(len(databases) - len(summaries))
}

func groupByDatabase(shards []syncmaster.Shard) []*database {
	byName := map[string]*database{}
	for _, shard := range shards {
		db := byName[shard.Database]
		if db == nil {
			db = &database{name: shard.Database}
			byName[shard.Database] = db
		}

		db.total++
		if shard.State == syncmaster.Running {
			db.running++
		}
		if shard.State == syncmaster.Failed {
			db.failed = append(db.failed, shard)
		}
	}
	return slices.Collect(maps.Values(byName))
}

// rank is lowest for the databases that most need attention.
func (d *database) rank() int {
	switch {
	case len(d.failed) > 0:
		return 0
	case d.running < d.total:
		return 1
	default:
		return 2
	}
}

// shardErrors describes up to limit failed shards, in the order of collection and index.
func (d *database) shardErrors(limit int) []replicationv1.ShardError {
	slices.SortFunc(d.failed, func(a, b syncmaster.Shard) int {
		return cmp.Or(cmp.Compare(a.Collection, b.Collection), cmp.Compare(a.Index, b.Index))
	})

	var shardErrors []replicationv1.ShardError
	for _, shard := range d.failed[:min(len(d.failed), limit)] {
		shardErrors = append(shardErrors, replicationv1.ShardError{
			Collection: syncmaster.Shorten(shard.Collection),
			Shard:      strconv.Itoa(shard.Index),
			Message:    "shard sync failed: " + syncmaster.Shorten(shard.Message),
		})
	}
	return shardErrors
}
