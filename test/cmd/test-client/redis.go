package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/flotilla/flotilla/test/internal/load"
)

func init() { logging.Disable() }

// connectRedis returns one connection that is never retried, so that the caller sees every fault.
func connectRedis(ctx context.Context, address string, passwords []string, patience time.Duration) (conn *redis.Client, err error) {
	for _, password := range append([]string{""}, passwords...) {
		conn = redis.NewClient(&redis.Options{
			Addr: address, Password: password, Protocol: 2, DisableIdentity: true,
			PoolSize: 1, MaxRetries: -1, DialerRetries: 1, DialerRetryTimeout: time.Millisecond, DialTimeout: hasty, ReadTimeout: patience,
		})
		if err = conn.Ping(ctx).Err(); err == nil {
			return conn, nil
		}
		_ = conn.Close()
		if !errors.As(err, new(redis.Error)) {
			break
		}
	}
	return nil, err
}

func askForMaster(ctx context.Context, sentinel string, passwords []string) (string, error) {
	conn, err := connectRedis(ctx, sentinel, passwords, hasty)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	address, err := conn.Do(ctx, "SENTINEL", "GET-MASTER-ADDR-BY-NAME", "mymaster").StringSlice()
	if err != nil {
		return "", err
	}
	return net.JoinHostPort(address[0], address[1]), nil
}

func proveRedis(ctx context.Context, sentinel string) error {
	return insist(ctx, func() error {
		master, err := askForMaster(ctx, sentinel, nil)
		if err != nil {
			return err
		}
		conn, err := connectRedis(ctx, master, nil, 5*time.Second)
		if err != nil {
			return err
		}
		defer conn.Close()
		value := "hello at " + time.Now().UTC().Format(time.TimeOnly)
		setErr := conn.Set(ctx, "greeting", value, 0).Err()
		copies, waitErr := conn.Wait(ctx, 2, time.Second).Result()
		read, err := conn.Get(ctx, "greeting").Result()
		if err := errors.Join(setErr, waitErr, err); err != nil || read != value {
			return errors.Join(fmt.Errorf("wrote %q, and read %q", value, read), err)
		}
		fmt.Printf("%s names %s as mymaster\n  set greeting %q, which reached %d replicas\n  get greeting %q\n", sentinel, master, value, copies, read)
		return nil
	})
}

const (
	hasty   = 500 * time.Millisecond
	patient = 30 * time.Second
)

// write is an acknowledged write.
type write struct {
	member string
	at     time.Time
}

// writer adds numbered members to a set over one connection. It looks for the master
// only after an error, as applications do.
type writer struct {
	find      func() (string, error)
	passwords []string
	patience  time.Duration
	// replicated counts a write only once a replica has it.
	replicated bool

	key          string
	acknowledged []write
	gap          time.Duration
}

// run writes until stop is closed and one more write has succeeded, which ends any gap.
func (w *writer) run(ctx context.Context, started func(), stop <-chan struct{}) {
	var conn *redis.Client
	var last time.Time
	for n := 0; ctx.Err() == nil; n++ {
		time.Sleep(5 * time.Millisecond)
		if conn == nil {
			if address, err := w.find(); err == nil {
				conn, _ = connectRedis(ctx, address, w.passwords, hasty)
			}
			if conn != nil {
				conn = conn.WithTimeout(w.patience)
			} else {
				time.Sleep(20 * time.Millisecond)
			}
			continue
		}
		err := conn.SAdd(ctx, w.key, n).Err()
		if err == nil && w.replicated {
			var copies int64
			if copies, err = conn.Do(ctx, "WAIT", 1, 200).Int64(); err == nil && copies == 0 {
				err = errors.New("no replica has it")
			}
		}
		if err != nil {
			_ = conn.Close()
			conn = nil
			continue
		}
		w.acknowledged = append(w.acknowledged, write{fmt.Sprint(n), time.Now()})
		if last.IsZero() {
			started()
		} else {
			w.gap = max(w.gap, time.Since(last))
		}
		last = time.Now()
		select {
		case <-stop:
			return
		default:
		}
	}
}

// writeRedis takes a cluster's name, followed by the passwords to try, with commas
// between. It prints a line once it writes, and a load.Result when its input ends.
func writeRedis(ctx context.Context, argument string) error {
	parts := strings.Split(argument, ",")
	name, passwords := parts[0], parts[1:]
	// Looked up once, so that the figures are not those of DNS.
	var hosts [2]string
	for i, service := range []string{"redis-sentinel-", "redis-master-"} {
		found, err := net.DefaultResolver.LookupHost(ctx, service+name)
		if err != nil {
			return err
		}
		hosts[i] = found[0]
	}
	bySentinel := func() (string, error) { return askForMaster(ctx, net.JoinHostPort(hosts[0], "26379"), passwords) }
	byService := func() (string, error) { return net.JoinHostPort(hosts[1], "6379"), nil }
	writers := []*writer{
		{find: bySentinel, patience: hasty}, {find: byService, patience: hasty}, {find: bySentinel, patience: hasty, replicated: true},
		{find: bySentinel, patience: patient}, {find: byService, patience: patient},
	}

	var starting, writing sync.WaitGroup
	stop := make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for i, w := range writers {
		w.key, w.passwords = fmt.Sprint("load-", time.Now().UnixNano(), "-", i), passwords
		starting.Add(1)
		writing.Go(func() { w.run(ctx, starting.Done, stop) })
	}
	starting.Wait()
	fmt.Println("writing")
	_, _ = io.Copy(io.Discard, os.Stdin) // Any end of it is the signal.
	close(stop)
	time.AfterFunc(2*patient, cancel)
	writing.Wait()

	master, err := bySentinel()
	if err != nil {
		return errors.Join(errors.New("writes never resumed"), err)
	}
	conn, err := connectRedis(ctx, master, passwords, patient)
	if err != nil {
		return err
	}
	result := load.Result{SentinelGap: writers[0].gap, ServiceGap: writers[1].gap}
	for _, w := range writers {
		kept, err := conn.SMembersMap(ctx, w.key).Result()
		if err != nil {
			return err
		}
		result.Acknowledged += len(w.acknowledged)
		lost := slices.DeleteFunc(w.acknowledged, func(each write) bool {
			_, found := kept[each.member]
			return found
		})
		if len(lost) == 0 {
			continue
		}
		result.Lost += len(lost)
		if w.replicated {
			result.LostReplicated += len(lost)
		}
		result.MostLost = max(result.MostLost, len(lost))
		result.LostSpan = max(result.LostSpan, lost[len(lost)-1].at.Sub(lost[0].at))
	}
	return json.NewEncoder(os.Stdout).Encode(result)
}
