package controller_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

var _ = Describe("A cache with TLS", func() {
	It("checks its Secret, and makes the shards load a renewed certificate", func() {
		startControllerWithRouter(routerCRDDir)
		host := podName(0) + "." + childName + "." + namespace + ".svc"
		authority := kittest.NewAuthority()
		secret := &corev1.Secret{ObjectMeta: objectMeta("tls"), Data: authority.Issue(time.Hour, "other")}
		create(secret)

		reissue := func(lifetime time.Duration) {
			GinkgoHelper()
			kittest.Edit(ctx, cluster, secret, func() { secret.Data = authority.Issue(lifetime, host) })
			// Secrets are not watched. An annotation saves the wait for the next periodic check.
			editCache(func() { cache.Annotations = map[string]string{"secret": secret.ResourceVersion} })
		}

		By("refusing a certificate for another name")
		cache.Spec.Shards = 1
		cache.Spec.ShardMegabytes = new(int32(16))
		cache.Spec.TLS = &v1alpha1.CacheTLS{SecretName: secret.Name, Clients: new(false)}
		create(cache)
		Expect(await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring("not valid for " + host))

		By("starting with one for the shard's name")
		reissue(time.Hour)
		volume := GinkgoT().TempDir()
		kittest.WriteFiles(volume, secret.Data)
		options := fmt.Sprintf("ssl_chain_cert=%s/tls.crt,ssl_key=%s/tls.key", volume, volume)
		process := kittest.StartMemcached(kittest.FreeAddress(), "--enable-ssl", "-o", options)
		addShardsAt(process.Address)
		markRouterReady(childName, routerStatus())
		await(common.Ready, "Ready")

		By("refusing one that has expired")
		reissue(-time.Hour)
		Expect(await(common.Stalled, "TLSSecretUnfit")).To(ContainSubstring("renew it"))

		By("asking the kubelet to update the volume, and waiting until the shard has loaded it")
		reissue(2 * time.Hour)
		await(common.Reconciling, "RenewingCertificate")
		Expect(fetchPod(0).Annotations).To(HaveKey("flotilla.dev/refresh"))
		kittest.WriteFiles(volume, secret.Data)
		await(common.Ready, "Ready")
		running.ExpectNoWrites()
	})
})
