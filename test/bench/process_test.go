package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/test/internal/harness"
)

// These are the numbers that proc(5) gives to fields of /proc/PID/stat.
const (
	parentField     = 4
	userTimeField   = 14
	systemTimeField = 15
)

// clockTick is the unit of the times in that file.
const clockTick = 10 * time.Millisecond

const (
	requestsMetric   = "rest_client_requests_total"
	reconcilesMetric = "controller_runtime_reconcile_total"
)

// statField returns a field of /proc/PID/stat.
func statField(pid, field int) (int, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}

	// The second field is a name in parentheses, which may contain spaces.
	fromThird := bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
	return strconv.Atoi(string(fromThird[field-3]))
}

// cpuTime returns the processor time of this process and its running children: API server, etcd and controllers.
func cpuTime() time.Duration {
	entries, err := os.ReadDir("/proc")
	Expect(err).NotTo(HaveOccurred(), "the benchmark needs Linux")

	ticks := 0
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}

		// An error means that the process has ended since the listing.
		parent, _ := statField(pid, parentField)
		if pid == os.Getpid() || parent == os.Getpid() {
			ticks += must(statField(pid, userTimeField)) + must(statField(pid, systemTimeField))
		}
	}
	return time.Duration(ticks) * clockTick
}

// cpuUsedIn waits for a period, and returns the processor time that was used in it.
func cpuUsedIn(period time.Duration) time.Duration {
	before := cpuTime()
	time.Sleep(period)
	return cpuTime() - before
}

// controller is a running binary from bin/.
type controller struct {
	name           string
	metricsAddress string
	command        *exec.Cmd
}

func writeKubeconfig(config *rest.Config) string {
	GinkgoHelper()
	const name = "bench"
	kubeconfig := clientcmdapi.NewConfig()
	kubeconfig.Clusters[name] = &clientcmdapi.Cluster{Server: config.Host, CertificateAuthorityData: config.CAData}
	kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{
		ClientCertificateData: config.CertData,
		ClientKeyData:         config.KeyData,
	}
	kubeconfig.Contexts[name] = &clientcmdapi.Context{Cluster: name, AuthInfo: name}
	kubeconfig.CurrentContext = name

	path := filepath.Join(GinkgoT().TempDir(), "kubeconfig")
	Expect(clientcmd.WriteToFile(*kubeconfig, path)).To(Succeed())
	return path
}

func startController(name string, config *rest.Config) *controller {
	GinkgoHelper()
	c := &controller{name: name, metricsAddress: kittest.FreeAddress()}
	c.command = exec.CommandContext(ctx, harness.Root+"bin/"+name+"-controller",
		"--kubeconfig", writeKubeconfig(config),
		"--metrics-bind-address", c.metricsAddress,
		"--health-probe-bind-address=0",
		"--pprof-bind-address", kittest.FreeAddress())

	Expect(c.command.Start()).To(Succeed())
	DeferCleanup(c.stop)
	return c
}

func startCacheControllers(config *rest.Config) []*controller {
	return []*controller{startController("memcached", config), startController("mcrouter", config)}
}

// stop ends the controller, unless it has been stopped already.
func (c *controller) stop() {
	if c.command.ProcessState == nil {
		Expect(c.command.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Expect(c.command.Wait()).To(Succeed(), c.name)
	}
}

func (c *controller) cpuTime() time.Duration {
	pid := c.command.Process.Pid
	return time.Duration(must(statField(pid, userTimeField))+must(statField(pid, systemTimeField))) * clockTick
}

// memory returns a field of /proc/PID/status in MiB: VmRSS for the resident size, or VmHWM for its peak.
func (c *controller) memory(field string) float64 {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", c.command.Process.Pid)))
	_, value, _ := strings.Cut(string(status), field+":")

	var kibibytes float64
	must(fmt.Sscan(value, &kibibytes))
	return kibibytes / 1024
}

// sumMetric adds up the series of a metric. If except is not empty, it leaves out the series with that label.
func (c *controller) sumMetric(metric, except string) (float64, error) {
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, "http://"+c.metricsAddress+"/metrics", nil))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()

	var sum float64
	for line := range strings.Lines(string(must(io.ReadAll(response.Body)))) {
		excepted := except != "" && strings.Contains(line, except)
		if strings.HasPrefix(line, metric+"{") && !excepted {
			value := strings.TrimSpace(line[strings.LastIndexByte(line, ' '):])
			sum += must(strconv.ParseFloat(value, 64))
		}
	}
	return sum, nil
}

func (c *controller) awaitReconciles(count int) {
	GinkgoHelper()
	Eventually(c.sumMetric, 5*time.Minute, time.Second).
		WithArguments(reconcilesMetric, "").
		Should(BeNumerically(">=", count))
}

// sumOver is sumMetric over several controllers.
func sumOver(controllers []*controller, metric, except string) float64 {
	var sum float64
	for _, c := range controllers {
		sum += must(c.sumMetric(metric, except))
	}
	return sum
}

func countWrites(controllers ...*controller) float64 {
	return sumOver(controllers, requestsMetric, `method="GET"`)
}
