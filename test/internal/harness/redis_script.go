package harness

import (
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/kit/labels"
)

// The write keeps Sentinel from killing the script.
const slowScript = `redis.call('SET', 'script', 'ran')
local function now() local t = redis.call('TIME') return t[1] * 1000 + t[2] / 1000 end
local finish = now() + tonumber(ARGV[1])
while now() < finish do end
return 1`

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
