package transport

import (
	"net"
	"slices"
	"sync"
	"time"

	"tokbeat/probe"
)

// A request that may have arrived is never sent twice,
// so it must not race with a server that is closing the connection.
const (
	// idleLife is under the five seconds after which common servers close an idle one.
	idleLife = 4 * time.Second
	// Some servers, llama.cpp among them, close after every stream without saying so.
	// Until one connection has outlived its stream by this long, none is used sooner.
	probation = 250 * time.Millisecond
)

// A pool holds the connections that no request is using.
type pool struct {
	mu      sync.Mutex
	idle    []*parked
	trusted bool // the server keeps a connection open after a stream
}

type parked struct {
	*link
	streamEnded time.Time // zero if its last response was no stream
	expiry      *time.Timer
}

func (p *pool) park(l *link, afterStream bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.setup = probe.Connection{Reused: true, Proxied: l.setup.Proxied, TLSVersion: l.setup.TLSVersion}
	entry := &parked{link: l}
	if afterStream {
		entry.streamEnded = time.Now()
	}
	entry.expiry = time.AfterFunc(idleLife, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = slices.DeleteFunc(p.idle, func(other *parked) bool { return other == entry })
		l.fail(net.ErrClosed)
	})
	p.idle = append(p.idle, entry)
}

// take returns nil if no connection is safe to use.
func (p *pool) take() *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.idle) - 1; i >= 0; i-- {
		entry := p.idle[i]
		_, open := entry.queue.state()
		if open && entry.protocol.stale() {
			entry.fail(net.ErrClosed)
			open = false
		}
		if open && !p.trusted && time.Since(entry.streamEnded) < probation {
			continue
		}
		if p.idle = slices.Delete(p.idle, i, i+1); entry.expiry.Stop() && open {
			p.trusted = p.trusted || !entry.streamEnded.IsZero()
			return entry.link
		}
	}
	return nil
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, entry := range p.idle {
		entry.expiry.Stop()
		entry.fail(net.ErrClosed)
	}
	p.idle = nil
}
