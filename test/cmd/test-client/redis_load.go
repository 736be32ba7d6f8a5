package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// write is an acknowledged write.
type write struct {
	member string
	at     time.Time
}

// writer adds numbered members to a set over one connection. Like an application, it looks for the master only
// after an error.
type writer struct {
	findMaster func() (string, error)
	timeout    time.Duration
	// waitForReplica counts a write as acknowledged only once a replica has it.
	waitForReplica bool
	passwords      []string
	key            string

	acknowledged []write
	// longestGap is the longest time between two acknowledged writes.
	longestGap time.Duration
}

// run calls started after the first write. It writes until stop is closed and one more write has succeeded,
// which ends any gap.
func (w *writer) run(ctx context.Context, started func(), stop <-chan struct{}) {
	var conn *redis.Client
	for n := 0; ctx.Err() == nil; n++ {
		time.Sleep(5 * time.Millisecond)
		if conn == nil {
			conn = w.connect(ctx)
			continue
		}

		if !w.add(ctx, conn, n) {
			_ = conn.Close()
			conn = nil
			continue
		}

		w.record(n)
		if len(w.acknowledged) == 1 {
			started()
		}

		select {
		case <-stop:
			return
		default:
		}
	}
}

// connect returns a connection to the master. If it fails, it pauses and returns nil.
func (w *writer) connect(ctx context.Context) *redis.Client {
	const pause = 20 * time.Millisecond
	address, err := w.findMaster()
	if err != nil {
		time.Sleep(pause)
		return nil
	}

	conn, err := connectRedis(ctx, address, w.passwords, shortTimeout)
	if err != nil {
		time.Sleep(pause)
		return nil
	}
	return conn.WithTimeout(w.timeout)
}

// add adds a member to the set, and reports whether that was acknowledged.
func (w *writer) add(ctx context.Context, conn *redis.Client, member int) bool {
	if conn.SAdd(ctx, w.key, member).Err() != nil {
		return false
	}
	if !w.waitForReplica {
		return true
	}

	replicas, err := conn.Do(ctx, "WAIT", 1, 200).Int64()
	return err == nil && replicas > 0
}

func (w *writer) record(member int) {
	now := time.Now()
	if len(w.acknowledged) > 0 {
		previous := w.acknowledged[len(w.acknowledged)-1]
		w.longestGap = max(w.longestGap, now.Sub(previous.at))
	}
	w.acknowledged = append(w.acknowledged, write{member: strconv.Itoa(member), at: now})
}

// addLosses compares the acknowledged writes with what the master has, and adds the counts to result.
func (w *writer) addLosses(ctx context.Context, master *redis.Client, result *load.Result) error {
	kept, err := master.SMembersMap(ctx, w.key).Result()
	if err != nil {
		return fmt.Errorf("reading %s: %w", w.key, err)
	}

	var lost []write
	for _, acknowledged := range w.acknowledged {
		if _, found := kept[acknowledged.member]; !found {
			lost = append(lost, acknowledged)
		}
	}

	result.Acknowledged += len(w.acknowledged)
	if len(lost) == 0 {
		return nil
	}

	result.Lost += len(lost)
	if w.waitForReplica {
		result.LostReplicated += len(lost)
	}
	result.MostLost = max(result.MostLost, len(lost))
	result.LostSpan = max(result.LostSpan, lost[len(lost)-1].at.Sub(lost[0].at))
	return nil
}

// resolve looks a Service up once, so that the figures do not include DNS.
func resolve(ctx context.Context, service, port string) (string, error) {
	hosts, err := net.DefaultResolver.LookupHost(ctx, service)
	if err != nil {
		return "", fmt.Errorf("resolving %s: %w", service, err)
	}
	return net.JoinHostPort(hosts[0], port), nil
}

// writeRedis takes a cluster's name and the passwords to try, separated by commas. It prints a line once all
// writers write, and a load.Result when standard input ends.
func writeRedis(ctx context.Context, argument string) error {
	parts := strings.Split(argument, ",")
	name := parts[0]
	passwords := parts[1:]

	sentinel, err := resolve(ctx, "redis-sentinel-"+name, "26379")
	if err != nil {
		return err
	}
	masterService, err := resolve(ctx, "redis-master-"+name, "6379")
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bySentinel := func() (string, error) { return askSentinel(ctx, sentinel, passwords) }
	byService := func() (string, error) { return masterService, nil }

	// The gaps are those of the writers that give up quickly.
	sentinelWriter := &writer{findMaster: bySentinel, timeout: shortTimeout}
	serviceWriter := &writer{findMaster: byService, timeout: shortTimeout}
	writers := []*writer{
		sentinelWriter,
		serviceWriter,
		{findMaster: bySentinel, timeout: shortTimeout, waitForReplica: true},
		{findMaster: bySentinel, timeout: longTimeout},
		{findMaster: byService, timeout: longTimeout},
	}

	var starting, writing sync.WaitGroup
	stop := make(chan struct{})
	for i, w := range writers {
		w.key = fmt.Sprintf("load-%d-%d", time.Now().UnixNano(), i)
		w.passwords = passwords
		starting.Add(1)
		writing.Go(func() { w.run(ctx, starting.Done, stop) })
	}
	starting.Wait()
	fmt.Println("writing")

	awaitEndOfInput()
	close(stop)
	time.AfterFunc(2*longTimeout, cancel)
	writing.Wait()

	address, err := bySentinel()
	if err != nil {
		return fmt.Errorf("writes never resumed: %w", err)
	}
	master, err := connectRedis(ctx, address, passwords, longTimeout)
	if err != nil {
		return err
	}

	result := load.Result{SentinelGap: sentinelWriter.longestGap, ServiceGap: serviceWriter.longestGap}
	for _, w := range writers {
		if err := w.addLosses(ctx, master, &result); err != nil {
			return err
		}
	}

	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		return fmt.Errorf("printing the result: %w", err)
	}
	return nil
}
