package backup

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	cronFields            = 5
	cronFieldsWithSeconds = 6
)

// Schedule says when backups are taken, in UTC.
type Schedule struct {
	// Text is the schedule in the form that a CronJob accepts.
	Text string

	parsed cron.Schedule
}

// ParseSchedule parses five cron fields, six with the seconds first, or a word such as @daily. Its
// error continues a sentence that starts with the name of the field.
func ParseSchedule(text string) (Schedule, error) {
	fields, err := cronJobFields(text)
	if err != nil {
		return Schedule{}, err
	}
	normalized := strings.Join(fields, " ")

	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + normalized)
	if err != nil {
		return Schedule{}, fmt.Errorf("is no cron schedule: %w", err)
	}

	// The parser accepts dates such as 30 February.
	firstRun := parsed.Next(time.Unix(0, 0))
	if firstRun.IsZero() {
		return Schedule{}, errors.New("names a day that never comes")
	}
	return Schedule{Text: normalized, parsed: parsed}, nil
}

// cronJobFields splits a schedule into its fields, and drops the seconds, which a CronJob does not have.
func cronJobFields(text string) ([]string, error) {
	fields := strings.Fields(text)

	if len(fields) == cronFieldsWithSeconds {
		// Only a single second can be dropped without changing how often the schedule fires.
		second, err := strconv.Atoi(fields[0])
		if err != nil || second < 0 || second > 59 {
			return nil, errors.New("has six fields, so the first is the second, and must be one number from 0 to 59")
		}
		return fields[1:], nil
	}

	isWord := len(fields) > 0 && strings.HasPrefix(fields[0], "@")
	if !isWord && len(fields) != cronFields {
		return nil, fmt.Errorf(
			"has %d fields; give five, as in 30 2 * * *, or six with the seconds first", len(fields))
	}
	return fields, nil
}

// Next returns the first scheduled time after t.
func (s Schedule) Next(t time.Time) time.Time {
	return s.parsed.Next(t)
}

// StaleAt returns when a backup that was taken at last becomes stale. That is when the next one is
// late by a whole period of the schedule, or by MaxDuration if that is less.
func (s Schedule) StaleAt(last time.Time) time.Time {
	due := s.Next(last)
	period := s.Next(due).Sub(due)
	return due.Add(min(period, MaxDuration))
}
