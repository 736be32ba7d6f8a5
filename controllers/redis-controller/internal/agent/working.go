package agent

import (
	"slices"

	"github.com/prometheus/procfs"
)

// working reports whether a descendant of that process has a thread that runs, waits for a
// CPU or waits for the disk. That tells a server which is too slow to answer from one that hangs.
func working(parent int) bool {
	processes, err := procfs.AllProcs()
	if err != nil {
		return false
	}
	children := map[int][]int{}
	for _, process := range processes {
		// An error means that it has ended meanwhile.
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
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
