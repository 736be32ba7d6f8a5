package main

import (
	"archive/tar"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestSuite(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "pack-image")
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// writeBinaries returns options for an image whose file "tool" holds the name of its architecture.
func writeBinaries(modified time.Time) options {
	GinkgoHelper()
	opts := options{
		reference: "registry.test:5000/tool:1.2.3",
		source:    "https://source.test",
		revision:  "abc",
		output:    filepath.Join(GinkgoT().TempDir(), "tool.oci.tar"),
	}

	for _, arch := range []string{"amd64", "arm64"} {
		path := filepath.Join(GinkgoT().TempDir(), "tool")
		Expect(os.WriteFile(path, []byte(arch), 0o600)).To(Succeed())
		Expect(os.Chtimes(path, modified, modified)).To(Succeed())
		opts.binaries = append(opts.binaries, arch+"="+path)
	}
	return opts
}

func expectToolImage(image v1.Image, arch string) {
	GinkgoHelper()
	config := must(image.ConfigFile())
	Expect(config.Architecture).To(Equal(arch))
	Expect(config.Config).To(Equal(v1.Config{
		User:       "65532:65532",
		Entrypoint: []string{"/tool"},
		Labels: map[string]string{
			"org.opencontainers.image.version":  "1.2.3",
			"org.opencontainers.image.source":   "https://source.test",
			"org.opencontainers.image.revision": "abc",
		},
	}))

	content := mutate.Extract(image)
	defer content.Close()
	files := tar.NewReader(content)
	Expect(files.Next()).To(And(HaveField("Name", "tool"), HaveField("Mode", BeEquivalentTo(0o755))))
	Expect(io.ReadAll(files)).To(BeEquivalentTo(arch))
}

var _ = Describe("The archive", func() {
	It("is an OCI layout with one named index, which has an image for each architecture", func(ctx SpecContext) {
		opts := writeBinaries(time.Now())
		Expect(pack(opts)).To(Succeed())
		folder := GinkgoT().TempDir()
		Expect(exec.CommandContext(ctx, "tar", "-x", "-f", opts.output, "-C", folder).Run()).To(Succeed())

		root := must(layout.ImageIndexFromPath(folder))
		Expect(validate.Index(root)).To(Succeed())
		entries := must(root.IndexManifest()).Manifests
		Expect(entries).To(ConsistOf(HaveField("Annotations", And(
			HaveKeyWithValue("org.opencontainers.image.ref.name", "1.2.3"),
			HaveKeyWithValue("io.containerd.image.name", opts.reference),
		))))

		index := must(root.ImageIndex(entries[0].Digest))
		images := must(index.IndexManifest()).Manifests
		Expect(images).To(HaveExactElements(
			HaveField("Platform", &v1.Platform{OS: "linux", Architecture: "amd64"}),
			HaveField("Platform", &v1.Platform{OS: "linux", Architecture: "arm64"}),
		))
		for _, descriptor := range images {
			expectToolImage(must(index.Image(descriptor.Digest)), descriptor.Platform.Architecture)
		}
	})

	It("has the same bytes for the same binaries", func() {
		first := writeBinaries(time.Now())
		second := writeBinaries(time.Now().Add(-time.Hour))
		Expect(pack(first)).To(Succeed())
		Expect(pack(second)).To(Succeed())
		Expect(os.ReadFile(first.output)).To(Equal(must(os.ReadFile(second.output))))
	})

	It("needs a tag", func() {
		opts := writeBinaries(time.Now())
		opts.reference = "tool"
		Expect(pack(opts)).To(MatchError(usage))
	})
})
