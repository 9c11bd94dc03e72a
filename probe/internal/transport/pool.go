package transport

import (
	"net"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"time"

	"tokbeat/probe"
)

// A request that may have arrived is never sent twice, so it must not go on a connection that the server is closing.
const (
	// idleTimeout is under the five seconds after which common servers close an idle connection.
	idleTimeout = 4 * time.Second
	// reuseDelay guards against servers, llama.cpp among them, that close after every stream without saying so.
	// A connection is not reused this soon after a stream, until one has been seen to stay open for this long.
	reuseDelay = 250 * time.Millisecond
)

var keepAliveTimeout = regexp.MustCompile(`(?i)\btimeout\s*=\s*"?(\d+)`)

// idleLimit is how long after a response its connection may still take a request. Of a time that the server names,
// half is left for the two journeys and for its timer's error. HTTP/2 says which requests a closing server ignored.
func (t *Transport) idleLimit(response probe.Response) time.Duration {
	if match := keepAliveTimeout.FindStringSubmatch(response.Headers["keep-alive"]); match != nil {
		seconds, _ := strconv.ParseInt(match[1], 10, 32) // A number that is too large gives the largest.
		return min(idleTimeout, time.Duration(seconds)*time.Second/2)
	} else if t.Cautious && response.Proto != "HTTP/2" {
		return 0
	}
	return idleTimeout
}

// A pool holds the connections that no request is using.
type pool struct {
	mu              sync.Mutex
	idle            []*idleConnection
	serverKeepsOpen bool // a connection has stayed open for reuseDelay after a stream
}

type idleConnection struct {
	*connection
	streamEnded time.Time // zero if its last response was not a stream
	until       time.Time // the timer may be late, as when the process has been suspended
	expiry      *time.Timer
}

// put keeps a connection until it is taken, or up to a moment.
func (p *pool) put(conn *connection, afterStream bool, until time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	conn.setup = probe.Connection{Reused: true, Proxied: conn.setup.Proxied, TLSVersion: conn.setup.TLSVersion}
	idle := &idleConnection{connection: conn, until: until}
	if afterStream {
		idle.streamEnded = time.Now()
	}
	idle.expiry = time.AfterFunc(time.Until(until), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = slices.DeleteFunc(p.idle, func(other *idleConnection) bool { return other == idle })
		conn.fail(net.ErrClosed)
	})
	p.idle = append(p.idle, idle)
}

// take returns the newest connection that is safe to use, or nil. It drops the closed ones that it passes.
func (p *pool) take() *connection {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= 0; i-- {
		idle := p.idle[i]
		isOpen := idle.queue.isOpen()
		if isOpen && (idle.protocol.isStale() || !time.Now().Before(idle.until)) {
			idle.fail(net.ErrClosed)
			isOpen = false
		}
		if isOpen && !p.serverKeepsOpen && time.Since(idle.streamEnded) < reuseDelay {
			continue
		}
		p.idle = slices.Delete(p.idle, i, i+1)
		if hasExpired := !idle.expiry.Stop(); isOpen && !hasExpired {
			p.serverKeepsOpen = p.serverKeepsOpen || !idle.streamEnded.IsZero()
			return idle.connection
		}
	}
	return nil
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, idle := range p.idle {
		idle.expiry.Stop()
		idle.fail(net.ErrClosed)
	}
	p.idle = nil
}
