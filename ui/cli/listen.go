package cli

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/telemetry"
)

// listen binds to loopback unless the address names another host.
func listen(flag, address string) (net.Listener, error) {
	if address = strings.TrimPrefix(address, "http://"); !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; give a free port, such as 127.0.0.1:8787", flag, err)
	}
	return listener, nil
}

// serve answers requests until stop is called, which breaks off those under way and waits for them.
func serve(listener net.Listener, handler http.Handler) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var handling sync.RWMutex // each request holds it for reading, so that stop can wait for them all
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			handling.RLock()
			defer handling.RUnlock()
			if ctx.Err() == nil {
				handler.ServeHTTP(w, r)
			}
		}),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ErrorLog:          log.New(io.Discard, "", 0), // it would write across the screen
		ReadHeaderTimeout: time.Minute,
		IdleTimeout:       10 * time.Minute,
	}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	return func() {
		_ = server.Close()
		cancel()
		handling.Lock()
		defer handling.Unlock()
	}
}

const prometheusUsage = "expose OpenTelemetry GenAI histograms at this `address`"

// serveMetrics serves metrics for Prometheus, if an address was given. hosts are those of --allow-host.
func (s *session) serveMetrics(address string, hosts []string) (observe func(*probe.Report), stop func(), err error) {
	if address == "" {
		return func(*probe.Report) {}, func() {}, nil
	}
	listener, err := listen("--prometheus", address)
	if err != nil {
		return nil, nil, err
	}
	metrics := telemetry.New()
	s.say("metrics at http://%s/metrics", listener.Addr())
	guarded := listenFlags{address, hosts}.guard(metrics, func(string) {}) // A browser shows the refusal itself.
	return metrics.Observe, serve(listener, guarded), nil
}
