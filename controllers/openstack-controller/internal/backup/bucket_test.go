package backup_test

import (
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// action names a request as a bucket's policy does.
func action(request *http.Request) string {
	switch {
	case request.Method == http.MethodDelete:
		return "DeleteObject"
	case request.Method == http.MethodPut || request.Method == http.MethodPost:
		return "PutObject"
	case request.URL.Query().Has("prefix"):
		return "ListBucket"
	}
	return "GetObject"
}

// withRights returns the URL of a proxy that lets only some actions through to an S3 server.
func withRights(server string, rights ...string) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server})
	front := httptest.NewServer(http.HandlerFunc(func(answer http.ResponseWriter, request *http.Request) {
		if slices.Contains(rights, action(request)) {
			proxy.ServeHTTP(answer, request)
			return
		}
		_, _ = io.Copy(io.Discard, request.Body)
		answer.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(answer, "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")
	}))
	DeferCleanup(front.Close)
	return front.URL
}

var _ = Describe("A bucket", func() {
	const folder = backup.Folder(backup.S3Prefix + "backups/cloud/keystone")
	var server, stored string
	// rclone sends a short stream in one request, and a longer one in parts.
	long := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(long)

	BeforeEach(func() {
		root, rclone := GinkgoT().TempDir(), kittest.Tool("bin/rclone")
		Expect(os.Mkdir(filepath.Join(root, "backups"), 0o700)).To(Succeed())
		server, stored = kittest.FreeAddress(), filepath.Join(root, "backups/cloud/keystone/*")
		kittest.StartServer(server, rclone, "serve", "s3", "--config=", "--addr="+server, "--auth-key=tester,password", root)
		GinkgoT().Setenv("PATH", filepath.Dir(rclone))
		GinkgoT().Setenv("AWS_ACCESS_KEY_ID", "tester")
		GinkgoT().Setenv("AWS_SECRET_ACCESS_KEY", "password")
		GinkgoT().Setenv("AWS_EC2_METADATA_DISABLED", "true")
	})

	DescribeTable("takes backups that restore, and reports what it refuses",
		func(rights []string, readBack bool, notPruned string, files int) {
			for hour, dump := range []string{"short", string(long)} {
				GinkgoT().Setenv("S3_ENDPOINT", withRights(server, rights...))
				order := backup.Order{Series: "a", Time: noon.Add(time.Duration(hour) * time.Hour), Keep: 1, Passphrase: "words"}
				manifest, report, err := folder.Save(ctx, order, text(dump))
				Expect(err).NotTo(HaveOccurred())
				Expect(report.NotReadBack).To(Equal(!readBack))
				if hour > 0 {
					Expect(backup.ParseReport(report.Encode()).NotPruned).To(MatchRegexp(notPruned))
				}

				GinkgoT().Setenv("S3_ENDPOINT", withRights(server, "GetObject", "ListBucket"))
				Expect(folder.Latest(ctx, time.Time{})).To(Equal(manifest))
				Expect(read(folder, manifest, "words")).To(Equal(dump))
			}
			Expect(filepath.Glob(stored)).To(HaveLen(files))
		},
		Entry("with every right", []string{"PutObject", "ListBucket", "GetObject", "DeleteObject"}, true, "^$", 2),
		Entry("that forbids deleting", []string{"PutObject", "ListBucket", "GetObject"}, true, "^deleting .*AccessDenied", 4),
		Entry("that forbids reading too", []string{"PutObject", "ListBucket"}, false, "^deleting ", 4),
		Entry("with a key that only writes", []string{"PutObject"}, false, "^listing .*AccessDenied", 4),
	)

	DescribeTable("fails a backup that it does not take",
		func(rights []string) {
			GinkgoT().Setenv("S3_ENDPOINT", withRights(server, rights...))
			_, _, err := folder.Save(ctx, backup.Order{Series: "a", Time: noon}, text(string(long)))
			Expect(err).To(MatchError(And(HavePrefix("storing the dump"), ContainSubstring("AccessDenied"))))
			Expect(filepath.Glob(stored)).To(BeEmpty())
		},
		Entry("with a key that only reads", []string{"ListBucket", "GetObject"}),
		Entry("with no right", []string{}),
	)
})
