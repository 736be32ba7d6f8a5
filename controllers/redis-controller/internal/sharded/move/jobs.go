package move

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/replication"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/server"
)

// dialect is the set of commands with which a server moves slots atomically.
type dialect int

const (
	noDialect dialect = iota
	// redisDialect came with Redis 8.4: https://redis.io/docs/latest/commands/cluster-migration/
	redisDialect
	// valkeyDialect came with Valkey 9: https://valkey.io/topics/atomic-slot-migration/
	valkeyDialect
)

const (
	activeTasksField  = "cluster_slot_migration_active_tasks"
	firstAtomicValkey = 9
)

// job is an atomic move, as one of its ends reports it.
type job struct {
	id     string
	source string
	target string
	slots  string
	state  string
	// problem is the server's reason for the last failure.
	problem string
}

// jobList is what a server reports about its atomic moves.
type jobList struct {
	dialect dialect
	running bool
	// jobs has the newest first.
	jobs []job
}

// InProgress reports whether an atomic move runs to or from a server. It is false for a server that has no such moves.
func InProgress(ctx context.Context, client *server.Client) (bool, error) {
	list, err := listJobs(ctx, client)
	return list.running, err
}

func listJobs(ctx context.Context, client *server.Client) (jobList, error) {
	// Trying each dialect would add to the server's count of errors.
	about := redis.NewStringCmd(ctx, "INFO", "server")
	counters := redis.NewStringCmd(ctx, "CLUSTER", "INFO")
	if err := client.Batch(ctx, about, counters); err != nil {
		return jobList{}, fmt.Errorf("looking for atomic moves: %w", err)
	}
	info := replication.ParseInfo(about.Val() + counters.Val())

	if _, found := info[activeTasksField]; found {
		jobs, err := fetchJobs(ctx, client, "CLUSTER", "MIGRATION", "STATUS", "ALL")
		// A job's state does not tell, because Redis repeats an import that has failed.
		return jobList{dialect: redisDialect, running: info.Int(activeTasksField) > 0, jobs: jobs}, err
	}

	majorText, _, _ := strings.Cut(info.ValkeyVersion(), ".")
	if major, _ := strconv.Atoi(majorText); major < firstAtomicValkey {
		return jobList{}, nil
	}
	jobs, err := fetchJobs(ctx, client, "CLUSTER", "GETSLOTMIGRATIONS")
	running := slices.ContainsFunc(jobs, func(j job) bool { return j.state != "success" && !j.hasFailed() })
	return jobList{dialect: valkeyDialect, running: running, jobs: jobs}, err
}

// fetchJobs reads lists of names and values, in either dialect.
func fetchJobs(ctx context.Context, client *server.Client, command ...any) ([]job, error) {
	reply, err := client.Do(ctx, command...).Slice()
	if err != nil {
		return nil, fmt.Errorf("listing atomic moves: %w", err)
	}

	var jobs []job
	for _, entry := range reply {
		words, _ := entry.([]any)
		fields := map[string]string{}
		for i := 0; i+1 < len(words); i += 2 {
			fields[fmt.Sprint(words[i])] = fmt.Sprint(words[i+1])
		}

		jobs = append(jobs, job{
			id:      cmp.Or(fields["id"], fields["name"]),
			source:  cmp.Or(fields["source"], fields["source_node"]),
			target:  cmp.Or(fields["dest"], fields["target_node"]),
			slots:   cmp.Or(fields["slots"], fields["slot_ranges"]),
			state:   fields["state"],
			problem: strings.TrimSpace(cmp.Or(fields["last_error"], fields["message"])),
		})
	}
	return jobs, nil
}

// hasFailed includes a job that was cancelled, which the two dialects spell differently.
func (j job) hasFailed() bool {
	return j.state == "failed" || j.state == "canceled" || j.state == "cancelled"
}

// latest returns the newest job from one node to another, or the zero value.
func (l jobList) latest(source, target string) job {
	for _, each := range l.jobs {
		if each.source == source && each.target == target {
			return each
		}
	}
	return job{}
}
