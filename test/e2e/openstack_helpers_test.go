package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
	"github.com/flotilla/flotilla/test/internal/harness"
)

const (
	// oddPassword has characters that are special in shells, URLs and INI files.
	oddPassword = "a$b'c@/%"
	// leapDay is a schedule that does not interfere with the backups that specs start themselves.
	leapDay = "0 0 29 2 *"
)

// testCloud is an OpenStack resource in a sandbox. Starting one takes every core, so the specs that do are Serial.
type testCloud struct {
	*v1alpha1.OpenStack
	box harness.Sandbox
	// shell has the admin's credentials. start sets it.
	shell harness.Shell
}

// newKeystoneCloud returns a cloud with only Keystone, and one worker of that. It is not created yet.
func newKeystoneCloud(box harness.Sandbox) *testCloud {
	cloud := &v1alpha1.OpenStack{ObjectMeta: box.Meta("cloud")}
	cloud.Spec.Keystone = &v1alpha1.Keystone{}
	cloud.Spec.Keystone.Workers = 1
	cloud.Spec.Cache = v1alpha1.Cache{Replicas: 1, Megabytes: 32}
	return &testCloud{OpenStack: cloud, box: box}
}

// newGlanceCloud returns a cloud of Keystone and Glance, which is not created yet.
// It creates a sandbox for the cloud, with Secrets that hold odd passwords.
func newGlanceCloud() *testCloud {
	GinkgoHelper()
	box := harness.NewSandbox()
	secrets := map[string]map[string]string{
		"mine":            {"password": oddPassword},
		"mariadb":         {"password": "123456"},
		"glance-keystone": {"password": "abc #def" + oddPassword},
		"glance-mysql":    {"USER": "glance", "PASSWORD": oddPassword, "DATABASE": "glance"},
		"keystone-mysql":  {"USER": "keystone", "PASSWORD": "abc #def", "DATABASE": "keystone"},
	}
	for name, data := range secrets {
		harness.Create(&corev1.Secret{ObjectMeta: box.Meta(name), StringData: data})
	}

	cloud := newKeystoneCloud(box)
	cloud.Spec.Glance = smallGlance()
	cloud.Spec.Admin = v1alpha1.Admin{PasswordSecretRef: &v1alpha1.SecretKey{Name: "mine"}}
	return cloud
}

func smallGlance() *v1alpha1.Glance {
	glance := &v1alpha1.Glance{}
	glance.Workers = 1
	return glance
}

// start creates the cloud, waits until it is Ready, and starts its shell.
func (c *testCloud) start() {
	GinkgoHelper()
	harness.Create(c.OpenStack)
	c.awaitReady()
	c.startShell()
}

func (c *testCloud) startShell() {
	GinkgoHelper()
	c.shell = c.box.StartShell(c.OpenStack)
}

// clearServerFields leaves only the name and the spec, so that the resource can be created again.
func (c *testCloud) clearServerFields() {
	c.OpenStack = &v1alpha1.OpenStack{ObjectMeta: c.box.Meta(c.Name), Spec: c.Spec}
}

func (c *testCloud) edit(change func()) {
	GinkgoHelper()
	harness.Edit(c.OpenStack, change)
}

func (c *testCloud) await(condition, reason string) string {
	GinkgoHelper()
	return harness.Await(c.OpenStack, condition, reason)
}

func (c *testCloud) awaitReady() {
	GinkgoHelper()
	harness.AwaitCloud(c.OpenStack)
}

func (c *testCloud) secret(name string) *corev1.Secret {
	GinkgoHelper()
	return harness.Fetch[corev1.Secret](c.Namespace, name)
}

// pods returns the pods of one workload that are not terminating.
func (c *testCloud) pods(instance string) []corev1.Pod {
	GinkgoHelper()
	selector := client.MatchingLabels{labels.Controller: string(openstack), labels.Instance: instance}
	return workload.NotTerminating(harness.Pods(c.Namespace, selector))
}

// containerIDs identifies the containers of some workloads.
func (c *testCloud) containerIDs(instances ...string) []string {
	GinkgoHelper()
	var ids []string
	for _, instance := range instances {
		ids = append(ids, harness.ContainerIDs(c.pods(instance))...)
	}
	return ids
}

// createEC2Credential returns the access key of a new credential, which Keystone stores encrypted.
func (c *testCloud) createEC2Credential() string {
	GinkgoHelper()
	return c.shell.Run("openstack ec2 credentials create -f value -c access")
}

// uploadImage uploads 20 MB of random bytes as the image "disk", and keeps a copy in the shell's pod.
func (c *testCloud) uploadImage() {
	GinkgoHelper()
	c.shell.Run("head -c 20000000 /dev/urandom >disk; openstack image create --file disk disk")
}

// expectImageIntact checks that Glance returns what uploadImage sent.
func (c *testCloud) expectImageIntact() {
	GinkgoHelper()
	c.shell.Run("rm -f fetched; openstack image save --file fetched disk; cmp disk fetched")
}
