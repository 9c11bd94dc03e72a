package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"
)

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

func hostPort(address *url.URL) string {
	return net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), defaultPorts[address.Scheme]))
}

// dial opens a connection to a target, through a proxy if one applies, and times each phase.
func (t *Transport) dial(ctx context.Context, target *url.URL) (_ *connection, err error) {
	var proxyURL *url.URL
	if t.Proxy != nil {
		if proxyURL, err = t.Proxy(target); err != nil {
			return nil, fmt.Errorf("the proxy variable: %w", err)
		}
	}
	began := time.Now()
	var lookupTime atomic.Int64
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSDone: func(httptrace.DNSDoneInfo) { lookupTime.Store(int64(time.Since(began))) },
	})
	dialer := net.Dialer{Control: enableTimestamps}
	tcp, err := dialer.DialContext(traced, "tcp", hostPort(cmp.Or(proxyURL, target)))
	if err != nil {
		return nil, err
	}
	socket := newSocket(tcp)
	conn := &connection{Conn: socket, socket: socket, queue: NewQueue(t.Backpressure)}
	conn.setup.DNS = time.Duration(lookupTime.Load()).Round(time.Microsecond)
	conn.setup.Proxied = proxyURL != nil

	stopWatching := context.AfterFunc(ctx, func() { _ = tcp.Close() })
	defer stopWatching()
	if err := t.handshake(ctx, conn, target, proxyURL, began); err != nil {
		_ = tcp.Close()
		return nil, err
	}
	return conn, nil
}

// handshake takes a new TCP connection through the proxy, if there is one, and through TLS, and picks its protocol.
func (t *Transport) handshake(ctx context.Context, conn *connection, target, proxyURL *url.URL, began time.Time) error {
	var forwardingProxy *url.URL
	if proxyURL != nil {
		var err error
		if forwardingProxy, err = t.enterProxy(ctx, conn, target, proxyURL); err != nil {
			return err
		}
	}
	connected := time.Now()
	conn.setup.Connect = connected.Sub(began).Round(time.Microsecond) - conn.setup.DNS

	negotiated := ""
	if target.Scheme == "https" {
		offered := []string{"h2", "http/1.1"}
		if t.HTTP1 {
			offered = []string{"http/1.1"}
		}
		state, err := t.startTLS(ctx, conn, target, offered)
		if err != nil {
			return err
		}
		conn.setup.TLS = time.Since(connected).Round(time.Microsecond)
		conn.setup.TLSVersion = tls.VersionName(state.Version)
		negotiated = state.NegotiatedProtocol
	}
	conn.socket.beforeReceive = conn.flush
	if negotiated == "h2" {
		var err error
		conn.protocol, err = newHTTP2(conn)
		return err
	}
	conn.protocol = newHTTP1(conn, forwardingProxy)
	return nil
}

// startTLS adds a layer of TLS to a connection. alpn names the protocols to offer.
func (t *Transport) startTLS(
	ctx context.Context, conn *connection, peer *url.URL, alpn []string,
) (tls.ConnectionState, error) {
	config := cmp.Or(t.TLS, &tls.Config{}).Clone()
	config.ServerName, config.NextProtos = peer.Hostname(), alpn
	layer := tls.Client(conn.Conn, config)
	conn.Conn = layer
	err := layer.HandshakeContext(ctx)
	return layer.ConnectionState(), err
}
