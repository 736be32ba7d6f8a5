package move

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// The versions of the RDB format, in which MIGRATE sends keys.
const (
	// formatBeforeFunctions is that of Redis 5 and 6.
	formatBeforeFunctions = 9
	// lastSharedFormat is that of Redis 7.2, from which Valkey was forked.
	lastSharedFormat = 11
)

// checkFormats fails if the target would refuse the source's keys, which would leave their slot open for good.
func (p *pair) checkFormats(ctx context.Context) error {
	if p.source.about.Server() == p.target.about.Server() {
		return nil
	}

	written, err := p.source.format(ctx)
	if err != nil {
		return err
	}
	readable, err := p.target.format(ctx)
	if err != nil {
		return err
	}
	if p.source.isValkey() != p.target.isValkey() {
		readable = min(readable, lastSharedFormat)
	}

	if written > readable {
		return fmt.Errorf("%s cannot read the keys of %s; give both the same version first",
			p.target.about.Server(), p.source.about.Server())
	}
	return nil
}

// format reads the version from the end of a dump. FUNCTION DUMP gives one even if the server has no key.
func (e *end) format(ctx context.Context) (int, error) {
	dump, err := e.FunctionDump(ctx).Bytes()
	if redis.HasErrorPrefix(err, "unknown command") {
		return formatBeforeFunctions, nil
	}
	if err != nil {
		return 0, fmt.Errorf("asking for the %s's RDB version: %w", e.role, err)
	}

	// Two bytes of version are followed by eight of checksum.
	const footerSize = 10
	if len(dump) < footerSize {
		return 0, fmt.Errorf("the %s's dump has no RDB version", e.role)
	}
	return int(binary.LittleEndian.Uint16(dump[len(dump)-footerSize:])), nil
}
