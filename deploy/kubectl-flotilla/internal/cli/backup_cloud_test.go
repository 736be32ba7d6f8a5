package cli

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructurev1 "github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
)

func createBackupCronJob(name string) {
	GinkgoHelper()
	cronJob := &batchv1.CronJob{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	cronJob.Labels = map[string]string{labels.Controller: "openstack", labels.Resource: "cloud"}
	cronJob.Spec.Schedule = "@daily"
	cronJob.Spec.JobTemplate.Spec.Template.Spec = corev1.PodSpec{
		RestartPolicy: corev1.RestartPolicyNever,
		Containers:    []corev1.Container{{Name: "backup", Image: "backup"}},
	}
	Expect(cluster.Create(ctx, cronJob)).To(Succeed())
}

func completeJob(job *batchv1.Job) {
	GinkgoHelper()
	now := metav1.Now()
	job.Status = batchv1.JobStatus{StartTime: &now, CompletionTime: &now, Conditions: []batchv1.JobCondition{
		{Type: batchv1.JobSuccessCriteriaMet, Status: corev1.ConditionTrue},
		{Type: batchv1.JobComplete, Status: corev1.ConditionTrue},
	}}
	Expect(cluster.Status().Update(ctx, job)).To(Succeed())
}

var _ = It("A cloud's backup succeeds if a finished Job is deleted while another still runs", func() {
	kind := infrastructurev1.GroupVersion.WithKind("OpenStack")
	Expect(cluster.Submit(ctx, kind, namespace, "cloud", "{keystone: {}}")).To(Succeed())
	createBackupCronJob("glance-backup")
	createBackupCronJob("keystone-backup")

	output, result := start(ctx, "", "backup", "cloud")
	Eventually(output).Should(gbytes.Say("waiting for the Jobs"))
	var jobs batchv1.JobList
	Expect(cluster.List(ctx, &jobs, client.InNamespace(namespace))).To(Succeed())
	slow, quick := &jobs.Items[0], &jobs.Items[1]

	completeJob(quick)
	Eventually(output).Should(gbytes.Say("waiting for the Jobs " + slow.Name + "\n"))
	Expect(cluster.Delete(ctx, quick, client.PropagationPolicy(metav1.DeletePropagationBackground))).To(Succeed())
	completeJob(slow)
	Eventually(result).Should(Receive(BeNil()))
})
