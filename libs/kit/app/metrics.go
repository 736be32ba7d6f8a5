package app

import (
	"bytes"
	"crypto/subtle"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/flotilla/flotilla/libs/kit/release"
)

var buildInfo = prometheus.NewGaugeVec(prometheus.GaugeOpts{
	Name: "flotilla_build_info",
	Help: "1, with the controller's version in its labels.",
},
	[]string{"controller", "version", "goversion"})

func init() { metrics.Registry.MustRegister(buildInfo) }

func (a App) metricsOptions(options options) (server.Options, error) {
	buildInfo.WithLabelValues(a.Name, release.Version, runtime.Version()).Set(1)
	settings := server.Options{
		BindAddress:   options.metricsAddress,
		CertDir:       options.metricsCertDir,
		SecureServing: options.metricsCertDir != "",
	}
	// The server would fall back on a self-signed certificate without a word.
	if dir := options.metricsCertDir; dir != "" {
		if _, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key")); err != nil {
			return settings, fmt.Errorf("--metrics-cert-dir: %w", err)
		}
	}
	if options.metricsTokenFile == "" {
		return settings, nil
	}
	if _, err := readToken(options.metricsTokenFile); err != nil {
		return settings, err
	}
	// A token of its own, since reviewing a ServiceAccount's would need a ClusterRole.
	settings.SecureServing = true
	settings.FilterProvider = func(*rest.Config, *http.Client) (server.Filter, error) {
		return func(_ logr.Logger, next http.Handler) (http.Handler, error) {
			return requireToken(options.metricsTokenFile, next), nil
		}, nil
	}
	return settings, nil
}

// requireToken reads the file for each request, so that a rotated token takes effect.
func requireToken(file string, next http.Handler) http.HandlerFunc {
	return func(writer http.ResponseWriter, request *http.Request) {
		token, err := readToken(file)
		scheme, given, _ := strings.Cut(request.Header.Get("Authorization"), " ")
		if err != nil || !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(given), token) != 1 {
			http.Error(writer, "send the metrics token as a bearer token", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(writer, request)
	}
}

func readToken(file string) ([]byte, error) {
	token, err := os.ReadFile(file)
	if err != nil {
		return nil, fmt.Errorf("--metrics-token-file: %w", err)
	}
	token = bytes.TrimSpace(token)
	if len(token) == 0 {
		return nil, fmt.Errorf("--metrics-token-file: %s is empty", file)
	}
	return token, nil
}
