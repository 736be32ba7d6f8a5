package secrets_test

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/kit/kittest"
	"github.com/flotilla/flotilla/libs/kit/secrets"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "secrets")
}

var cluster *kittest.Cluster

var _ = BeforeSuite(func() { cluster = kittest.Start(scheme.Scheme) })

var _ = Describe("A Secret", func() {
	var name client.ObjectKey
	var secret *corev1.Secret

	BeforeEach(func(ctx context.Context) {
		name = client.ObjectKey{Namespace: kittest.Namespace(ctx, cluster), Name: "auth"}
		secret = &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name},
			Data:       map[string][]byte{"text": []byte("word"), "empty": {}, "binary": {0xff}},
		}
	})

	It("gives its text, or an error that says what is wrong", func(ctx context.Context) {
		read := func(key string) (string, error) { return secrets.ReadText(ctx, cluster, name, key) }
		Expect(read("text")).Error().To(MatchError(`Secret "auth" does not exist; create it`))

		Expect(cluster.Create(ctx, secret)).To(Succeed())
		Expect(read("text")).To(Equal("word"))
		Expect(read("other")).Error().To(MatchError(secrets.ErrNoKey))
		Expect(read("empty")).Error().To(MatchError(secrets.ErrEmpty))
		Expect(read("binary")).Error().To(MatchError(secrets.ErrNotText))
	})

	It("is generated once, unless the generator refuses", func(ctx context.Context) {
		errRefused := errors.New("refused")
		refuse := func() (*corev1.Secret, error) { return nil, errRefused }
		generate := func() (*corev1.Secret, error) { return secrets.Random(secret.ObjectMeta, "a", "b"), nil }
		Expect(secrets.GetOrCreate(ctx, cluster, cluster, name, refuse)).Error().To(MatchError(errRefused))

		created, err := secrets.GetOrCreate(ctx, cluster, cluster, name, generate)
		Expect(err).NotTo(HaveOccurred())
		Expect(created.Data["a"]).NotTo(Equal(created.Data["b"]))
		Expect(secrets.GetOrCreate(ctx, cluster, cluster, name, generate)).To(HaveField("Data", created.Data))
	})

	It("is followed by a Cache, which can serve it after its deletion", func(ctx context.Context) {
		Expect(cluster.Create(ctx, secret)).To(Succeed())
		cache := secrets.Cache{Versions: cluster}
		Expect(cache.Data(ctx, cluster, name)).To(HaveKey("text"))
		Expect(cache.Changed(ctx)).To(BeFalse())

		kittest.Edit(ctx, cluster, secret, func() { secret.Data["added"] = []byte("x") })
		Expect(cache.Changed(ctx)).To(BeTrue())
		cache.MarkUnused()
		Expect(cache.Changed(ctx)).To(BeFalse())
		Expect(cache.Data(ctx, cluster, name)).To(HaveKey("added"))

		Expect(cluster.Delete(ctx, secret)).To(Succeed())
		Expect(cache.Data(ctx, cluster, name)).Error().To(MatchError(secrets.ErrNotFound))
		cache.ServeStale = true
		Expect(cache.Data(ctx, cluster, name)).To(HaveKey("added"))
	})
})
