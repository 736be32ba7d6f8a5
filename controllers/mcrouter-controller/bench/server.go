package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// requestsPerTurn takes about a second. memcaslap sends nine reads for each write.
const requestsPerTurn = 64000

// summaryPattern captures the reads, the misses, all requests, and the requests a second in memcaslap's output.
var summaryPattern = regexp.MustCompile(`(?s)cmd_get: (\d+).*get_misses: (\d+).*Ops: (\d+) TPS: (\d+)`)

// server is a memcached process on loopback: a backend or a proxy.
type server struct {
	address string
	command *exec.Cmd
}

// startServer runs memcached, and waits until it stores a key.
func startServer(ctx context.Context, args ...string) (*server, error) {
	address, err := freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	args = append(args, "-l", address)
	if os.Geteuid() == 0 {
		args = append(args, "-u", "root")
	}

	s := &server{address: address, command: exec.CommandContext(ctx, "memcached", args...)}
	s.command.Stderr = os.Stderr
	if err := s.command.Start(); err != nil {
		return nil, fmt.Errorf("%w; run `make tools`", err)
	}

	storesKey := func(ctx context.Context) (bool, error) {
		reply, _ := memcached.Query(ctx, address, "set probe 0 0 1\r\nx")
		return strings.Join(reply, "") == "STORED", nil
	}
	if err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 30*time.Second, true, storesKey); err != nil {
		s.stop()
		return nil, fmt.Errorf("memcached %s stores nothing: %w", strings.Join(args, " "), err)
	}
	return s, nil
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("finding a free port: %w", err)
	}
	defer listener.Close()
	return listener.Addr().String(), nil
}

func (s *server) stop() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

// measure runs one turn of load. It returns the throughput, and the server's CPU time for each request.
func (s *server) measure(ctx context.Context) (requestsPerSecond, cpuMicroseconds float64, err error) {
	cpuBefore, err := s.cpuSeconds(ctx)
	if err != nil {
		return 0, 0, err
	}
	requests, requestsPerSecond, err := runMemcaslap(ctx, s.address)
	if err != nil {
		return 0, 0, err
	}
	cpuAfter, err := s.cpuSeconds(ctx)
	if err != nil {
		return 0, 0, err
	}
	return requestsPerSecond, (cpuAfter - cpuBefore) * 1e6 / requests, nil
}

// cpuSeconds returns the CPU time that the server has used.
func (s *server) cpuSeconds(ctx context.Context) (float64, error) {
	stats, err := memcached.Query(ctx, s.address, "stats")
	if err != nil {
		return 0, fmt.Errorf("reading the server's CPU time: %w", err)
	}

	total := 0.0
	for _, line := range stats {
		// A line is "STAT name value".
		fields := strings.Fields(line)
		if fields[1] == "rusage_user" || fields[1] == "rusage_system" {
			seconds, _ := strconv.ParseFloat(fields[2], 64)
			total += seconds
		}
	}
	return total, nil
}

func runMemcaslap(ctx context.Context, address string) (requests, requestsPerSecond float64, err error) {
	command := exec.CommandContext(ctx, "memcaslap",
		"--servers", address,
		"--threads", "1",
		"--concurrency", "32",
		"--fixed_size", "100",
		"--win_size", "1k",
		"--execute_number", strconv.Itoa(requestsPerTurn),
	)
	output, err := command.CombinedOutput()
	if err != nil {
		return 0, 0, fmt.Errorf("memcaslap, of Debian's libmemcached-tools: %w: %.500s", err, output)
	}

	// A route that fails or misses is fast, so such a run must not count.
	summary := summaryPattern.FindStringSubmatch(string(output))
	allReadsHit := summary != nil && summary[1] != "0" && summary[2] == "0"
	if !allReadsHit || strings.Contains(string(output), "ERROR") {
		return 0, 0, fmt.Errorf("not every request was served: %.1500s", output)
	}

	requests, _ = strconv.ParseFloat(summary[3], 64)
	requestsPerSecond, _ = strconv.ParseFloat(summary[4], 64)
	return requests, requestsPerSecond, nil
}
