package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/proxy"
)

func hostPort(u *url.URL) string {
	defaults := map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaults[u.Scheme]))
}

// dial opens a link to a target, through a proxy if one applies, and times each phase.
func (t *Transport) dial(ctx context.Context, target *url.URL) (_ *link, err error) {
	var via *url.URL
	if t.Proxy != nil {
		if via, err = t.Proxy(target); err != nil {
			return nil, fmt.Errorf("the proxy variable: %w", err)
		}
	}
	began := time.Now()
	var resolved atomic.Int64
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSDone: func(httptrace.DNSDoneInfo) { resolved.Store(int64(time.Since(began))) },
	})
	conn, err := (&net.Dialer{Control: askForStamps}).DialContext(traced, "tcp", hostPort(cmp.Or(via, target)))
	if err != nil {
		return nil, err
	}
	l := &link{socket: newSocket(conn), queue: NewQueue(t.HoldBack), onRead: func() {}}
	l.Conn = l.socket
	l.setup.DNS, l.setup.Proxied = time.Duration(resolved.Load()).Round(time.Microsecond), via != nil

	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	defer stopWatching()
	if err := t.establish(ctx, l, target, via, began); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return l, nil
}

func (t *Transport) establish(ctx context.Context, l *link, target, via *url.URL, began time.Time) (err error) {
	if via != nil {
		if via, err = t.tunnel(ctx, l, target, via); err != nil {
			return err
		}
	}
	connected := time.Now()
	l.setup.Connect = connected.Sub(began).Round(time.Microsecond) - l.setup.DNS

	var state tls.ConnectionState
	if target.Scheme == "https" {
		protocols := []string{"h2", "http/1.1"}
		if t.HTTP1 {
			protocols = protocols[1:]
		}
		if state, err = t.secure(ctx, l, target, protocols); err != nil {
			return err
		}
		l.setup.TLS, l.setup.TLSVersion = time.Since(connected).Round(time.Microsecond), tls.VersionName(state.Version)
	}
	l.socket.drained = l.flush
	if state.NegotiatedProtocol == "h2" {
		l.protocol, err = newH2(l)
		return err
	}
	l.protocol = newHTTP1(l, via)
	return nil
}

func (t *Transport) secure(ctx context.Context, l *link, peer *url.URL, protocols []string) (tls.ConnectionState, error) {
	config := cmp.Or(t.TLS, &tls.Config{}).Clone()
	config.ServerName, config.NextProtos = peer.Hostname(), protocols
	conn := tls.Client(l.Conn, config)
	l.Conn = conn
	err := conn.HandshakeContext(ctx)
	return conn.ConnectionState(), err
}

// tunnel leads a link through a proxy. It returns the proxy if requests must still be addressed to it.
func (t *Transport) tunnel(ctx context.Context, l *link, target, via *url.URL) (*url.URL, error) {
	if strings.HasPrefix(via.Scheme, "socks5") {
		dialer, err := proxy.FromURL(via, dialled{l.Conn})
		if err == nil {
			_, err = dialer.Dial("tcp", hostPort(target))
		}
		return nil, err
	}
	if via.Scheme == "https" {
		if _, err := t.secure(ctx, l, via, nil); err != nil {
			return nil, err
		}
	}
	if target.Scheme == "http" {
		return via, nil
	}
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: hostPort(target)}, Host: hostPort(target), Header: http.Header{}}
	authorise(request, via)
	if err := request.Write(l.Conn); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(bufio.NewReader(l.Conn), request) // its body is the tunnel, and stays open
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("the proxy at %s answered %s", via.Host, response.Status)
	}
	return nil, err
}

// dialled hands a SOCKS dialer the connection that is already open.
type dialled struct{ conn net.Conn }

func (d dialled) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func authorise(request *http.Request, via *url.URL) {
	if via.User != nil {
		password, _ := via.User.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
}
