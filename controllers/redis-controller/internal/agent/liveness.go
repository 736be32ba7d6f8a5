package agent

import (
	"context"
	"os"
	"slices"

	"github.com/prometheus/procfs"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
)

// isAlive is false only for a server that neither answers nor works.
func (a *agent) isAlive(ctx context.Context) bool {
	if a.preparing.Load() {
		return true
	}
	return conn.Dialer{}.Responds(ctx, a.localAddress) || hasWorkingDescendant(os.Getpid())
}

// hasWorkingDescendant reports whether a descendant of a process has a thread that runs, or waits
// for a CPU or for the disk. That tells a server that is too slow to answer from one that hangs.
func hasWorkingDescendant(parent int) bool {
	processes, err := procfs.AllProcs()
	if err != nil {
		return false
	}

	children := map[int][]int{}
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			// It has exited meanwhile.
			continue
		}
		children[stat.PPID] = append(children[stat.PPID], stat.PID)
	}

	// A custom command can put a shell between the agent and the server.
	descendants := slices.Clone(children[parent])
	for i := 0; i < len(descendants); i++ {
		descendants = append(descendants, children[descendants[i]]...)
	}
	return slices.ContainsFunc(descendants, hasWorkingThread)
}

func hasWorkingThread(pid int) bool {
	threads, err := procfs.AllThreads(pid)
	if err != nil {
		return false
	}

	return slices.ContainsFunc(threads, func(thread procfs.Proc) bool {
		// The states are those of https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html
		stat, err := thread.Stat()
		return err == nil && (stat.State == "R" || stat.State == "D")
	})
}
