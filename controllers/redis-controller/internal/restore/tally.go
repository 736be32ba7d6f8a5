package restore

import (
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/libs/kit/backup"
)

// tally counts the keys that a master was given, in a way that tells how many it must still have at a later time.
type tally struct {
	keys int64
	// expiring counts the keys that expire before the Job must end, by the minute. So it stays small.
	expiring map[int64]int64
	// uncertain is how many keys may have gone with the expiry of their last field.
	uncertain int64
}

// add counts a key. expiry is in milliseconds since 1970, or 0 if it has none.
func (t *tally) add(expiry int64) {
	t.keys++
	if expiry == 0 || expiry > time.Now().Add(backup.MaxDuration).UnixMilli() {
		return
	}

	if t.expiring == nil {
		t.expiring = map[int64]int64{}
	}
	t.expiring[expiry/time.Minute.Milliseconds()]++
}

// allows reports whether expiries explain that a master has some number of keys. info gives the time by its clock.
func (t *tally) allows(keys int64, info replication.Info) bool {
	now := info.Int("server_time_usec") / time.Minute.Microseconds()
	least := t.keys - t.uncertain
	for minute, count := range t.expiring {
		if minute <= now {
			least -= count
		}
	}
	return least <= keys && keys <= t.keys
}

// keyspace is what INFO says about database 0.
type keyspace struct {
	keys int64
	// withExpiry counts the keys that expire, and withFieldExpiry the hashes in which fields do.
	withExpiry      int64
	withFieldExpiry int64
}

func keyspaceOf(info replication.Info) keyspace {
	counts := map[string]int64{}
	for pair := range strings.SplitSeq(info["db0"], ",") {
		name, value, _ := strings.Cut(pair, "=")
		counts[name], _ = strconv.ParseInt(value, 10, 64) // An empty database has no line.
	}

	// The first name is Redis's, and the second Valkey's.
	withFieldExpiry := counts["subexpiry"] + counts["keys_with_volatile_items"]
	return keyspace{keys: counts["keys"], withExpiry: counts["expires"], withFieldExpiry: withFieldExpiry}
}
