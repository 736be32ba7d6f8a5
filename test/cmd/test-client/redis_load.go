package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

// resolve looks a Service up once, so that the figures do not include DNS.
func resolve(ctx context.Context, hostName, port string) (endpoint, error) {
	hosts, err := net.DefaultResolver.LookupHost(ctx, hostName)
	if err != nil {
		return endpoint{}, fmt.Errorf("resolving %s: %w", hostName, err)
	}
	return endpoint{address: net.JoinHostPort(hosts[0], port), hostName: hostName}, nil
}

// followSettings reads the first settings from standard input, and the rest in the background. It closes the
// channel when the input ends.
func followSettings() (*atomic.Pointer[load.Settings], <-chan struct{}, error) {
	decoder := json.NewDecoder(os.Stdin)
	var current atomic.Pointer[load.Settings]
	readNext := func() error {
		var next load.Settings
		if err := decoder.Decode(&next); err != nil {
			return fmt.Errorf("reading the settings: %w", err)
		}
		current.Store(&next)
		return nil
	}
	if err := readNext(); err != nil {
		return nil, nil, err
	}

	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for {
			if readNext() != nil {
				return
			}
		}
	}()
	return &current, ended, nil
}

// countLogins keeps connecting until stop is closed. A connection that breaks is not a failed login.
func countLogins(
	ctx context.Context, master endpoint, settings *atomic.Pointer[load.Settings], stop <-chan struct{},
) (logins, failed int) {
	for {
		select {
		case <-stop:
			return logins, failed
		case <-time.After(50 * time.Millisecond):
		}

		conn, err := connectRedis(ctx, master, *settings.Load(), shortTimeout)
		var unverified *tls.CertificateVerificationError
		switch {
		case err == nil:
			logins++
			_ = conn.Close()
		case redis.IsAuthError(err) || errors.As(err, &unverified):
			logins++
			failed++
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

// writeRedis takes a cluster's name and namespace, joined by a dot, and load.Settings on standard input. It prints
// a line once all writers write, and a load.Result when standard input ends.
func writeRedis(ctx context.Context, cluster string) error {
	settings, stop, err := followSettings()
	if err != nil {
		return err
	}
	name, namespace, _ := strings.Cut(cluster, ".")
	sentinelName := cmp.Or(settings.Load().SentinelService, "redis-sentinel-"+name)
	masterName := cmp.Or(settings.Load().MasterService, "redis-master-"+name)

	sentinel, err := resolve(ctx, sentinelName+"."+namespace+".svc", "26379")
	if err != nil {
		return err
	}
	sentinel.sentinel = true
	masterService, err := resolve(ctx, masterName+"."+namespace+".svc", "6379")
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bySentinel := func() (endpoint, error) { return askSentinel(ctx, sentinel, *settings.Load()) }
	byService := func() (endpoint, error) { return masterService, nil }

	// The gaps are those of the writers that give up quickly.
	sentinelWriter := &writer{findMaster: bySentinel, timeout: shortTimeout}
	serviceWriter := &writer{findMaster: byService, timeout: shortTimeout}
	writers := []*writer{serviceWriter, {findMaster: byService, timeout: longTimeout}}
	findLastMaster := byService
	if !settings.Load().ServiceOnly {
		findLastMaster = bySentinel
		writers = append(writers,
			sentinelWriter,
			&writer{findMaster: bySentinel, timeout: shortTimeout, waitForReplica: true},
			&writer{findMaster: bySentinel, timeout: longTimeout})
	}

	var result load.Result
	var starting, running sync.WaitGroup
	for i, w := range writers {
		w.key = fmt.Sprintf("load-%d-%d", time.Now().UnixNano(), i)
		w.settings = settings
		starting.Add(1)
		running.Go(func() { w.run(ctx, starting.Done, stop) })
	}
	if settings.Load().Secret != nil {
		running.Go(func() { result.Logins, result.FailedLogins = countLogins(ctx, masterService, settings, stop) })
	}
	starting.Wait()
	fmt.Println("writing")

	<-stop
	time.AfterFunc(2*longTimeout, cancel)
	running.Wait()
	result.SentinelGap = sentinelWriter.longestGap
	result.ServiceGap = serviceWriter.longestGap
	return reportLosses(ctx, findLastMaster, writers, result)
}

// reportLosses adds what the master lacks to result, and prints that.
func reportLosses(
	ctx context.Context, findMaster func() (endpoint, error), writers []*writer, result load.Result,
) error {
	server, err := findMaster()
	if err != nil {
		return fmt.Errorf("writes never resumed: %w", err)
	}
	master, err := connectRedis(ctx, server, *writers[0].settings.Load(), longTimeout)
	if err != nil {
		return err
	}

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
