package harness

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// TIME stands still during a script's first 5 s, so this one reads how long its own commands have taken.
// The write keeps Sentinel from killing it.
const slowScript = `redis.call('SETRANGE', 'script', 4000000, 'x')
local function work()
  for _ = 1, 20 do redis.call('BITCOUNT', 'script') end
  return redis.call('INFO', 'commandstats'):match('cmdstat_bitcount:calls=%d+,usec=(%d+)') / 1000
end
local finish = work() + tonumber(ARGV[1])
while work() < finish do end
return redis.call('DEL', 'script')`

// RunScript keeps a member busy with one script. The error is nil only if its reply arrived.
func (r *Redis) RunScript(pod *corev1.Pod, duration time.Duration) error {
	return r.Try(pod, r.Spec.Password, "EVAL", slowScript, 0, duration.Milliseconds()).Err()
}

// Fencings counts how often the running members have fenced themselves.
func (r *Redis) Fencings() (count int) {
	for _, pod := range r.Pods("redis") {
		log := Do("kubectl", "logs", "--namespace", r.Namespace, pod.Name, "--container", pod.Labels[labels.Component])
		count += strings.Count(log, "Refusing writes")
	}
	return count
}

// Shell runs a script in a member's container.
func (r *Redis) Shell(pod *corev1.Pod, format string, args ...any) string {
	return Do("kubectl", "exec", "--namespace", r.Namespace, pod.Name, "--container", "redis", "--", "sh", "-ec", fmt.Sprintf(format, args...))
}
