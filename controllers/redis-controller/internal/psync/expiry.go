package psync

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
)

// CopyWriteAt is CopyWrite for a write that happened at a time, and is applied later. Redis 6 replicates an expiry as
// a duration, which would then start again. So each such command is followed by one with the time of the expiry.
func CopyWriteAt(w io.Writer, r *bufio.Reader, happened time.Time) (int64, error) {
	return copyWrite(w, r, func(words []string) error {
		milliseconds, found := relativeExpiry(words)
		if !found {
			return nil
		}

		expiry := strconv.FormatInt(happened.UnixMilli()+milliseconds, 10)
		if _, err := io.WriteString(w, conn.EncodeCommand([]string{"PEXPIREAT", words[1], expiry})); err != nil {
			return fmt.Errorf("adding the time of an expiry: %w", err)
		}
		return nil
	})
}

// relativeExpiry returns the lifetime that a command gives its key, if it gives that as a duration.
func relativeExpiry(words []string) (milliseconds int64, found bool) {
	if len(words) < 3 {
		return 0, false
	}

	duration := words[2]
	unit := int64(1)
	switch strings.ToLower(words[0]) {
	case "expire", "setex":
		unit = 1000
	case "pexpire", "psetex":
	case "restore":
		if indexOfOption(words, 4, "absttl") >= 0 {
			return 0, false
		}
	case "set":
		at := indexOfOption(words, 3, "px")
		if seconds := indexOfOption(words, 3, "ex"); seconds >= 0 {
			at = seconds
			unit = 1000
		}
		if at < 0 || at == len(words)-1 {
			return 0, false
		}
		duration = words[at+1]
	default:
		return 0, false
	}

	// For RESTORE, 0 means that the key does not expire.
	count, err := strconv.ParseInt(duration, 10, 48)
	return count * unit, err == nil && count > 0
}

func indexOfOption(words []string, from int, option string) int {
	for i := from; i < len(words); i++ {
		if strings.EqualFold(words[i], option) {
			return i
		}
	}
	return -1
}
