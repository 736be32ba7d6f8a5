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

var buildInfo = prometheus.NewGaugeVec(
	prometheus.GaugeOpts{
		Name: "flotilla_build_info",
		Help: "1, with the controller's version in its labels.",
	},
	[]string{"controller", "version", "goversion"},
)

func init() {
	metrics.Registry.MustRegister(buildInfo)
}

func recordBuildInfo(controller string) {
	buildInfo.WithLabelValues(controller, release.Version, runtime.Version()).Set(1)
}

// metricsOptions configure the server of /metrics. They check the files that the flags name, so that
// a mistake stops the app at the start.
func metricsOptions(options options) (server.Options, error) {
	settings := server.Options{BindAddress: options.metricsAddress}

	if dir := options.metricsCertDir; dir != "" {
		// The server itself would silently fall back on a self-signed certificate.
		_, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
		if err != nil {
			return server.Options{}, fmt.Errorf("--metrics-cert-dir: %w", err)
		}
		settings.SecureServing = true
		settings.CertDir = dir
	}

	// This is a token of our own, because reviewing a ServiceAccount's token would need a ClusterRole.
	if file := options.metricsTokenFile; file != "" {
		if _, err := readToken(file); err != nil {
			return server.Options{}, err
		}
		settings.SecureServing = true
		settings.FilterProvider = func(*rest.Config, *http.Client) (server.Filter, error) {
			return requireToken(file), nil
		}
	}
	return settings, nil
}

// requireToken returns a filter that refuses requests without the token in file.
func requireToken(file string) server.Filter {
	return func(_ logr.Logger, next http.Handler) (http.Handler, error) {
		handler := func(writer http.ResponseWriter, request *http.Request) {
			if !hasToken(request, file) {
				http.Error(writer, "send the metrics token as a bearer token", http.StatusUnauthorized)
				return
			}
			next.ServeHTTP(writer, request)
		}
		return http.HandlerFunc(handler), nil
	}
}

// hasToken reads the file for each request, so that a rotated token takes effect.
func hasToken(request *http.Request, file string) bool {
	token, err := readToken(file)
	if err != nil {
		return false
	}

	scheme, given, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return false
	}
	return subtle.ConstantTimeCompare([]byte(given), token) == 1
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
