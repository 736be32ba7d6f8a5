package agent

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"time"

	"github.com/flotilla/flotilla/controllers/redis-controller/internal/conn"
	"github.com/flotilla/flotilla/controllers/redis-controller/internal/protocol"
)

// serveHTTP answers the kubelet's probes, and serves the report to the controller and the other agents.
func (a *agent) serveHTTP(ctx context.Context, serverPort int, isReady func() bool) error {
	a.report.Store(&protocol.Report{Protocol: protocol.Version, Users: a.program.hasUsers()})

	mux := http.NewServeMux()
	mux.HandleFunc("GET "+protocol.ReadinessPath, func(w http.ResponseWriter, _ *http.Request) {
		answerProbe(w, isReady())
	})
	mux.HandleFunc("GET "+protocol.LivenessPath, func(w http.ResponseWriter, r *http.Request) {
		answerProbe(w, a.isAlive(r.Context()))
	})
	mux.HandleFunc("GET "+protocol.ReportPath, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(a.report.Load()) // It fails only if the caller has gone.
	})

	host, _ := conn.SplitAddress(a.listenAddress)
	address := conn.Address(host, serverPort+protocol.AgentPortOffset)
	listener, err := conn.ListenAsAgent(ctx, address, a.reportTLS.Load)
	if err != nil {
		return err
	}
	httpServer := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	context.AfterFunc(ctx, func() { _ = httpServer.Close() })
	go func() {
		log.Print(httpServer.Serve(listener))
	}()
	return nil
}

func answerProbe(w http.ResponseWriter, passed bool) {
	if !passed {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
