package backup

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// MaxDuration is how long one backup may take.
const MaxDuration = 6 * time.Hour

// Schedule says when backups are taken, in UTC.
type Schedule struct {
	// Text is in the form that a CronJob takes.
	Text  string
	times cron.Schedule
}

// ParseSchedule reads five cron fields, six with the seconds first, or a word such as @daily.
func ParseSchedule(text string) (Schedule, error) {
	fields := strings.Fields(text)
	switch {
	case len(fields) == 6:
		if second, err := strconv.Atoi(fields[0]); err != nil || second < 0 || second > 59 {
			return Schedule{}, errors.New("has six fields, so the first is the second, and must be one number from 0 to 59")
		}
		fields = fields[1:]
	case len(fields) > 0 && strings.HasPrefix(fields[0], "@"):
	case len(fields) != 5:
		return Schedule{}, fmt.Errorf("has %d fields; give five, as in 30 2 * * *, or six with the seconds first", len(fields))
	}
	text = strings.Join(fields, " ")
	times, err := cron.ParseStandard("CRON_TZ=UTC " + text)
	if err != nil {
		return Schedule{}, fmt.Errorf("is no cron schedule: %w", err)
	}
	if times.Next(time.Unix(0, 0)).IsZero() {
		return Schedule{}, errors.New("names a day that never comes")
	}
	return Schedule{text, times}, nil
}

// Next returns the first time after t.
func (s Schedule) Next(t time.Time) time.Time { return s.times.Next(t) }

// StaleAt is when a backup from last counts as stale: once its successor is late by a
// whole period, or by MaxDuration if that is less.
func (s Schedule) StaleAt(last time.Time) time.Time {
	due := s.Next(last)
	return due.Add(min(s.Next(due).Sub(due), MaxDuration))
}
