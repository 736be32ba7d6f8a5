package backup_test

import (
	"io"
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

	"github.com/flotilla/flotilla/libs/kit/backup"
	"github.com/flotilla/flotilla/libs/kit/kittest"
)

// The actions that a bucket's policy can allow.
const (
	putObject    = "PutObject"
	getObject    = "GetObject"
	deleteObject = "DeleteObject"
	listBucket   = "ListBucket"
)

func actionOf(request *http.Request) string {
	switch {
	case request.Method == http.MethodDelete:
		return deleteObject
	case request.Method == http.MethodPut || request.Method == http.MethodPost:
		return putObject
	case request.URL.Query().Has("prefix"):
		return listBucket
	default:
		return getObject
	}
}

// allowOnly points rclone at a proxy that passes only some actions on to the S3 server.
func allowOnly(serverAddress string, actions ...string) {
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: serverAddress})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if slices.Contains(actions, actionOf(request)) {
			forward.ServeHTTP(w, request)
			return
		}

		_, _ = io.Copy(io.Discard, request.Body)
		w.WriteHeader(http.StatusForbidden)
		_, _ = io.WriteString(w, "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")
	}))
	DeferCleanup(proxy.Close)

	GinkgoT().Setenv("S3_ENDPOINT", proxy.URL)
}

// The S3 server of these specs is rclone's own, which serves a local folder.
var _ = Describe("A bucket", func() {
	const folder = backup.Folder(backup.S3Prefix + "backups/cloud/keystone")
	var serverAddress, serverRoot string

	BeforeEach(func() {
		serverRoot = GinkgoT().TempDir()
		Expect(os.Mkdir(filepath.Join(serverRoot, "backups"), 0o700)).To(Succeed())

		rclone := kittest.Tool("bin/rclone")
		serverAddress = kittest.FreeAddress()
		kittest.StartServer(serverAddress, rclone,
			"serve", "s3", "--config=", "--addr="+serverAddress, "--auth-key=tester,password", serverRoot)

		GinkgoT().Setenv("PATH", filepath.Dir(rclone))
		GinkgoT().Setenv("AWS_ACCESS_KEY_ID", "tester")
		GinkgoT().Setenv("AWS_SECRET_ACCESS_KEY", "password")
		GinkgoT().Setenv("AWS_EC2_METADATA_DISABLED", "true")
	})

	storedFiles := func() ([]string, error) {
		return filepath.Glob(filepath.Join(serverRoot, "backups/cloud/keystone/*"))
	}

	// outcome is the result of two backups, of which only one is to be kept.
	type outcome struct {
		notReadBack      bool
		notPrunedPattern string
		files            int
	}

	DescribeTable("takes backups that can be restored, and reports what it refuses",
		func(allowed []string, want outcome) {
			saveAndRestore := func(at time.Time, content string) backup.Report {
				GinkgoHelper()
				allowOnly(serverAddress, allowed...)
				options := backup.SaveOptions{Series: "a", Time: at, Keep: 1, Passphrase: "words"}
				manifest, report, err := folder.Save(ctx, options, dumpOf(content))
				Expect(err).NotTo(HaveOccurred())
				Expect(report.NotReadBack).To(Equal(want.notReadBack))

				allowOnly(serverAddress, getObject, listBucket)
				Expect(folder.Latest(ctx, noLimit)).To(Equal(manifest))
				Expect(readDump(folder, manifest, "words")).To(Equal(content))
				return report
			}

			// rclone sends a short stream in one request, and a longer one in parts.
			saveAndRestore(noon, "short")
			report := saveAndRestore(noon.Add(time.Hour), largeDump())

			Expect(backup.ParseReport(report.Encode()).NotPruned).To(MatchRegexp(want.notPrunedPattern))
			Expect(storedFiles()).To(HaveLen(want.files))
		},
		Entry("with every permission", []string{putObject, listBucket, getObject, deleteObject},
			outcome{notPrunedPattern: "^$", files: 2}),
		Entry("that forbids deleting", []string{putObject, listBucket, getObject},
			outcome{notPrunedPattern: "^deleting .*AccessDenied", files: 4}),
		Entry("that forbids reading too", []string{putObject, listBucket},
			outcome{notReadBack: true, notPrunedPattern: "^deleting ", files: 4}),
		Entry("that allows only writing", []string{putObject},
			outcome{notReadBack: true, notPrunedPattern: "^listing .*AccessDenied", files: 4}),
	)

	DescribeTable("fails a backup that it does not accept",
		func(allowed []string) {
			allowOnly(serverAddress, allowed...)

			_, _, err := folder.Save(ctx, backup.SaveOptions{Series: "a", Time: noon}, dumpOf(largeDump()))

			Expect(err).To(MatchError(And(HavePrefix("storing the dump"), ContainSubstring("AccessDenied"))))
			Expect(storedFiles()).To(BeEmpty())
		},
		Entry("that allows only reading", []string{listBucket, getObject}),
		Entry("with no permission", []string{}),
	)
})
