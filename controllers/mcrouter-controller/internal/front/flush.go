package front

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/flotilla/flotilla/libs/kit/memcached"
)

// rehashedWord ends a flush_all that is only for FlushPlan.Rehashed.
const rehashedWord = "rehashed"

// FlushRehashedCommand is what the controller sends for a change of hashing.
const FlushRehashedCommand = memcached.FlushCommand + " " + rehashedWord

// FlushPlan says how to serve flush_all.
type FlushPlan struct {
	Allowed bool `json:"allowed"`
	// Servers are the addresses at which the proxy dials its servers.
	Servers []string `json:"servers"`
	// Rehashed are those of Servers between which a change of the router's hashing moves keys.
	Rehashed []string `json:"rehashed,omitempty"`
	// KeysAreMoving is true during a resize. A key can then be copied from a server that has yet to be flushed to one that
	// has been, so all are flushed twice.
	KeysAreMoving bool `json:"keysAreMoving"`
}

// flush serves "flush_all [delay] [noreply]", and returns the reply.
func (s *Server) flush(ctx context.Context, words []string) string {
	arguments, noreply := cutLast(words[1:], "noreply")
	arguments, onlyRehashed := cutLast(arguments, rehashedWord)

	reply := s.flushAfter(ctx, arguments, onlyRehashed)
	s.Log.Info("A client sent flush_all", "reply", reply)
	if noreply {
		return ""
	}
	return reply + "\r\n"
}

// cutLast removes the last word if it is the given one, and reports whether it was.
func cutLast(words []string, last string) ([]string, bool) {
	if len(words) > 0 && words[len(words)-1] == last {
		return words[:len(words)-1], true
	}
	return words, false
}

// flushAfter flushes the servers, after the delay that is the only argument, if there is one.
func (s *Server) flushAfter(ctx context.Context, arguments []string, onlyRehashed bool) string {
	command := "flush_all"
	if len(arguments) > 0 {
		delay, err := strconv.ParseUint(strings.Join(arguments, " "), 10, 31)
		if err != nil {
			return "CLIENT_ERROR bad command line format"
		}
		command = fmt.Sprint("flush_all ", delay)
	}

	plan, err := readPlan(s.FlushFile)
	if err != nil {
		return "SERVER_ERROR " + err.Error()
	}
	if !plan.Allowed {
		return "SERVER_ERROR flush_all is off; the router's allowFlushAll turns it on"
	}

	if onlyRehashed {
		plan.Servers = plan.Rehashed
	}

	// The marks that keep routers from a stale replica are on the other servers. So if one server cannot be flushed,
	// none is.
	if err := sendToAll(ctx, plan.Servers, "version", "VERSION"); err != nil {
		return "SERVER_ERROR nothing was flushed: " + err.Error()
	}
	err = sendToAll(ctx, plan.Servers, command, "OK")
	if err == nil && plan.KeysAreMoving {
		err = sendToAll(ctx, plan.Servers, command, "OK")
	}
	if err != nil {
		return "SERVER_ERROR not every server was flushed: " + err.Error()
	}
	return "OK"
}

func readPlan(file string) (FlushPlan, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		// The spec no longer asks for a front, and this pod is about to be replaced.
		return FlushPlan{}, nil
	}

	var plan FlushPlan
	if err == nil {
		err = json.Unmarshal(text, &plan)
	}
	if err != nil {
		return FlushPlan{}, fmt.Errorf("reading the servers to flush: %w", err)
	}
	return plan, nil
}

// sendToAll sends a command to all servers at once. It fails with the first whose reply does not start as wanted.
func sendToAll(ctx context.Context, servers []string, command, wanted string) error {
	errs := make([]error, len(servers))
	var running sync.WaitGroup
	for i, server := range servers {
		running.Go(func() { errs[i] = send(ctx, server, command, wanted) })
	}
	running.Wait()
	return cmp.Or(errs...)
}

func send(ctx context.Context, server, command, wanted string) error {
	conn, err := dial(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout))

	// A failed write or read shows as a reply that is empty or cut short.
	_, _ = io.WriteString(conn, command+"\r\n")
	reply, _ := bufio.NewReader(io.LimitReader(conn, bufferBytes)).ReadString('\n')
	if !strings.HasPrefix(reply, wanted) {
		return fmt.Errorf("%s answered %.100q", server, reply)
	}
	return nil
}
