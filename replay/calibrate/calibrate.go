// Package calibrate measures a stream whose true send times are known, to show
// how exact tokbeat is here, and what a proxy does to a stream with no model involved.
//
// It is public only for the sake of the command tokbeat calibrate.
package calibrate

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/replay"
)

// A Result is the stream as measured directly and, if one was named, through a proxy.
type Result struct {
	Schema int   `json:"schema"`
	Direct Path  `json:"direct"`
	Via    *Path `json:"via"`
	// Added is the proxy's median delay less the direct one.
	Added probe.Figure `json:"added_ms"`
}

// A Path is what one route did to the stream. Times are in milliseconds.
type Path struct {
	URL      string             `json:"url"`
	Clock    probe.Clock        `json:"clock"`
	Events   int                `json:"events"`
	GapError probe.Distribution `json:"gap_error_ms"`  // between a measured gap and the real one
	Delay    probe.Distribution `json:"delay_ms"`      // from an event's sending to its arrival
	Merged   int                `json:"merged_events"` // that arrived together with the one before
	Held     int                `json:"held_events"`   // that were delayed by more than heldAfterMs
	Findings []probe.Finding    `json:"findings"`
	Report   *probe.Report      `json:"-"`
}

// Run serves the stream on a listener, which it closes. via, if not nil, must lead back to that listener.
func Run(ctx context.Context, listener net.Listener, via *client.Client) (Result, error) {
	log := &sendLog{}
	handler := &replay.Server{Trace: knownStream(), Sent: log.record}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // It returns at Close.
	defer server.Close()

	result := Result{Schema: probe.Schema, Added: probe.Unknown("no --via was given")}
	direct, err := client.New(client.Options{URL: "http://" + dialAddress(listener.Addr()), Model: "calibrate"})
	if err != nil {
		return result, err
	}
	if result.Direct, err = log.measure(ctx, direct); err != nil || via == nil {
		return result, err
	}
	path, err := log.measure(ctx, via)
	if errors.Is(err, errNotReached) {
		return result, fmt.Errorf("through --via: %w; it must forward to %s", err, listener.Addr())
	} else if err != nil {
		return result, fmt.Errorf("through --via: %w", err)
	}
	result.Via, result.Added = &path, probe.Known(max(0, path.Delay.P50-result.Direct.Delay.P50))
	return result, nil
}

// dialAddress returns loopback for a listener on every interface, which has no one address of its own.
func dialAddress(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("127.0.0.1:%d", tcp.Port)
	}
	return address.String()
}
