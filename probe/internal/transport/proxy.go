package transport

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/proxy"
)

// enterProxy prepares a connection to a proxy for requests to the target. It opens a tunnel and returns nil, except
// for plain HTTP through an HTTP proxy. There each request must be addressed to the proxy, which it returns.
func (t *Transport) enterProxy(ctx context.Context, conn *connection, target, proxyURL *url.URL) (*url.URL, error) {
	if strings.HasPrefix(proxyURL.Scheme, "socks5") {
		return nil, openSOCKSTunnel(conn.Conn, target, proxyURL)
	}
	if proxyURL.Scheme == "https" {
		if _, err := t.startTLS(ctx, conn, proxyURL, nil); err != nil {
			return nil, err
		}
	}
	if target.Scheme == "http" {
		return proxyURL, nil
	}
	return nil, openHTTPTunnel(conn.Conn, target, proxyURL)
}

func openSOCKSTunnel(conn net.Conn, target, proxyURL *url.URL) error {
	dialer, err := proxy.FromURL(proxyURL, openConnDialer{conn})
	if err == nil {
		_, err = dialer.Dial("tcp", hostPort(target))
	}
	return err
}

// An openConnDialer gives the SOCKS library a connection that is already open, when it asks to dial one.
type openConnDialer struct{ conn net.Conn }

func (d openConnDialer) Dial(_, _ string) (net.Conn, error) { return d.conn, nil }

func openHTTPTunnel(conn net.Conn, target, proxyURL *url.URL) error {
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Opaque: hostPort(target)},
		Host:   hostPort(target),
		Header: http.Header{},
	}
	setProxyAuthorization(request, proxyURL)
	if err := request.Write(conn); err != nil {
		return err
	}
	// The response's body is the tunnel, so it is not closed.
	response, err := http.ReadResponse(bufio.NewReader(conn), request)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("the proxy at %s answered %s", proxyURL.Host, response.Status)
	}
	return err
}

func setProxyAuthorization(request *http.Request, proxyURL *url.URL) {
	if user := proxyURL.User; user != nil {
		password, _ := user.Password()
		credentials := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		request.Header.Set("Proxy-Authorization", "Basic "+credentials)
	}
}
