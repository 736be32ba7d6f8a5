package controller

import (
	"database/sql"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/database"
	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

const createTable = "CREATE TABLE t (a INT)"

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

func createSecret(name string, entries map[string]string) *corev1.Secret {
	GinkgoHelper()
	created := &corev1.Secret{ObjectMeta: named(name), StringData: entries}
	Expect(cluster.Create(ctx, created)).To(Succeed())
	return created
}

func fetchSecret(name string) *corev1.Secret {
	GinkgoHelper()
	return kittest.Fetch[corev1.Secret](ctx, cluster, namespace, name)
}

func fetchDeployment(name string) *appsv1.Deployment {
	GinkgoHelper()
	return kittest.Fetch[appsv1.Deployment](ctx, cluster, namespace, name)
}

func fetchClaim(name string) *corev1.PersistentVolumeClaim {
	GinkgoHelper()
	return kittest.Fetch[corev1.PersistentVolumeClaim](ctx, cluster, namespace, name)
}

func expectAbsent(object client.Object) {
	GinkgoHelper()
	Expect(kittest.Reload(ctx, cluster, object)).To(MatchError(apierrors.IsNotFound, "not found"))
}

func edit(object client.Object, change func()) {
	GinkgoHelper()
	kittest.Edit(ctx, cluster, object, change)
}

// await waits for a condition to have a reason, and returns its message.
func await(object common.Resource, condition, reason string) string {
	GinkgoHelper()
	return kittest.Await(ctx, cluster, object, condition, reason).Message
}

// awaitServiceStatus waits for an entry of status.services that matches.
func awaitServiceStatus(cloud *v1alpha1.OpenStack, matchers ...types.GomegaMatcher) {
	GinkgoHelper()
	Eventually(func() ([]v1alpha1.ServiceStatus, error) {
		err := kittest.Reload(ctx, cluster, cloud)
		return cloud.Status.Services, err
	}).Should(ContainElement(And(matchers...)))
}

// submit creates a cloud that uses the suite's MySQL. spec is the inside of its spec's braces.
func submit(spec string) *v1alpha1.OpenStack {
	GinkgoHelper()
	login := &corev1.Secret{
		ObjectMeta: named("root"),
		StringData: map[string]string{"username": root.User, "password": root.Password},
	}
	Expect(client.IgnoreAlreadyExists(cluster.Create(ctx, login))).To(Succeed())

	host, port, _ := net.SplitHostPort(root.Address)
	spec = fmt.Sprintf("{%s, database: {external: {host: %s, port: %s, adminSecretName: root}}}", spec, host, port)
	Expect(cluster.Submit(ctx, v1alpha1.GroupVersion.WithKind("OpenStack"), namespace, "cloud", spec)).To(Succeed())
	return kittest.Fetch[v1alpha1.OpenStack](ctx, cluster, namespace, "cloud")
}

// cloudWithOwnServer returns a cloud with Keystone and the built-in MariaDB, which has yet to be created.
func cloudWithOwnServer() *v1alpha1.OpenStack {
	return &v1alpha1.OpenStack{ObjectMeta: named("cloud"), Spec: v1alpha1.OpenStackSpec{Keystone: &v1alpha1.Keystone{}}}
}

func jobs(prefix string) []batchv1.Job {
	GinkgoHelper()
	var list batchv1.JobList
	Expect(cluster.List(ctx, &list, client.InNamespace(namespace))).To(Succeed())
	return slices.DeleteFunc(list.Items, func(job batchv1.Job) bool { return !strings.HasPrefix(job.Name, prefix) })
}

// finishJobs marks the Jobs with that prefix as done, as their controller would.
func finishJobs(prefix string) {
	GinkgoHelper()
	for _, job := range jobs(prefix) {
		done := job.DeepCopy()
		done.Status.Succeeded = 1
		Expect(client.IgnoreNotFound(cluster.Status().Patch(ctx, done, client.MergeFrom(&job)))).To(Succeed())
	}
}

// deployed finishes the Jobs of a service until one of its Deployments exists, and returns that.
func deployed(name string) *appsv1.Deployment {
	GinkgoHelper()
	serviceName, _, _ := strings.Cut(name, "-")
	deployment := &appsv1.Deployment{ObjectMeta: named(name)}
	Eventually(func() error {
		finishJobs(serviceName)
		return kittest.Reload(ctx, cluster, deployment)
	}).Should(Succeed())
	return deployment
}

func imageOf(deployment *appsv1.Deployment) string {
	return deployment.Spec.Template.Spec.Containers[0].Image
}

// filesOf returns the Secret with the configuration that pods mount.
func filesOf(template corev1.PodTemplateSpec) *corev1.Secret {
	GinkgoHelper()
	return fetchSecret(template.Spec.Volumes[0].Secret.SecretName)
}

// configOf returns a file that the pods of a Deployment get.
func configOf(deployment, file string) string {
	GinkgoHelper()
	return string(filesOf(deployed(deployment).Spec.Template).Data[file])
}

// expectRestricted has admission check a template against the restricted Pod Security Standard.
func expectRestricted(template corev1.PodTemplateSpec) {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: named("dry-run"), Spec: template.Spec}
	Expect(cluster.Create(ctx, pod, client.DryRunAll)).To(Succeed())
}

func bindClaim(name string) {
	GinkgoHelper()
	claim := fetchClaim(name)
	claim.Status.Phase = corev1.ClaimBound
	Expect(cluster.Status().Update(ctx, claim)).To(Succeed())
}

// accountOf returns the login that a service was given.
func accountOf(serviceName string) database.Account {
	GinkgoHelper()
	entries := build.Entries(fetchSecret(serviceName + "-mysql"))
	return database.Account{
		Address:  root.Address,
		User:     entries["USER"],
		Password: entries["PASSWORD"],
		Database: entries["DATABASE"],
	}
}

func connect(account database.Account) *sql.DB {
	GinkgoHelper()
	config := mysql.NewConfig()
	config.Net = "tcp"
	config.Addr = account.Address
	config.User = account.User
	config.Passwd = account.Password
	config.DBName = account.Database
	config.MultiStatements = true

	connector, err := mysql.NewConnector(config)
	Expect(err).NotTo(HaveOccurred())
	return sql.OpenDB(connector)
}

func executeAs(account database.Account, statements string) error {
	GinkgoHelper()
	db := connect(account)
	defer db.Close()
	_, err := db.ExecContext(ctx, statements)
	return err
}

// execute runs a statement as a service would.
func execute(serviceName, statement string) error {
	GinkgoHelper()
	return executeAs(accountOf(serviceName), statement)
}
