package client

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tokbeat/probe"
)

func answer(w http.ResponseWriter, _ *http.Request) { flush(w, word+done) }

// relay joins a proxy's client to a server on loopback, whatever the client asked for.
func relay(conn net.Conn, to Options) {
	_, address, _ := strings.Cut(to.URL, "://")
	upstream, _ := net.Dial("tcp", address)
	go func() { _, _ = io.Copy(conn, upstream); _ = conn.Close() }()
	_, _ = io.Copy(upstream, conn)
	_ = upstream.Close()
}

// httpProxy wants the user u with the password p.
func httpProxy(secure Options) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Proxy-Authorization") != "Basic dTpw" || !strings.HasPrefix(r.Host, "example.com"):
			http.Error(w, r.Host, http.StatusProxyAuthRequired)
		case r.Method != http.MethodConnect:
			answer(w, r)
		default:
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			relay(conn, secure)
		}
	}
}

// socksProxy serves one connection, as RFC 1928 and RFC 1929 lay it out, to example.com at a port of two bytes.
func socksProxy(t *testing.T, port string, to Options) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		for _, turn := range [][2]string{
			{"\x05\x02\x00\x02", "\x05\x02"},
			{"\x01\x01u\x01p", "\x01\x00"},
			{"\x05\x01\x00\x03\x0bexample.com" + port, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00"},
		} {
			received := make([]byte, len(turn[0]))
			if _, _ = io.ReadFull(conn, received); string(received) != turn[0] {
				return
			}
			_, _ = io.WriteString(conn, turn[1])
		}
		relay(conn, to)
	}()
	return "socks5://" + listener.Addr().String()
}

// requireProxy stops a test whose request would leave loopback.
func requireProxy(t *testing.T, o Options) {
	t.Helper()
	address, _ := ParseURL(o.URL)
	if via, _ := ProxyFrom(o.Getenv)(address); via == nil {
		t.Fatal("the request would not go to the proxy")
	}
}

// The target's name is never looked up: the proxy on loopback answers for it.
func TestProxyVariables(t *testing.T) {
	plain, secure := startServer(t, "HTTP/1.1", answer), startServer(t, "HTTP/2", answer)
	overHTTP := startServer(t, "HTTP/1.1", httpProxy(secure)).URL
	overTLS := startServer(t, "HTTP/2", httpProxy(secure)).URL
	for scheme, proxies := range map[string][]string{
		"http":  {overHTTP, overTLS, socksProxy(t, "\x00\x50", plain)},
		"https": {overHTTP, overTLS, socksProxy(t, "\x01\xbb", secure)},
	} {
		for _, proxy := range proxies {
			o := secure
			o.URL = scheme + "://example.com" // the name in httptest's certificate
			o.Getenv = func(name string) string {
				return map[string]string{scheme + "_proxy": strings.Replace(proxy, "://", "://u:p@", 1)}[name]
			}
			requireProxy(t, o)
			if r := ask(t.Context(), t, o, nil); r.Answer != " word" || !r.Trace.Response.Connection.Proxied {
				t.Errorf("%s through %s: %+v", scheme, proxy, r.Ending)
			}
		}
	}
}

func TestAClientCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	server.Config.ErrorLog, server.TLS = log.New(io.Discard, "", 0), &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	certificate := savePEM(t, "CERTIFICATE", server.Certificate().Raw) // The server's own will do.

	o := Options{URL: server.URL, Model: "m", Network: Network{CACert: certificate}}
	ending := ask(t.Context(), t, o, nil).Ending
	if ending.Kind != probe.Failed || !strings.Contains(ending.Detail, "pass --cert and --key") {
		t.Errorf("without one: %+v", ending)
	}
	o.Network.Cert, o.Network.Key = certificate, savePEM(t, "PRIVATE KEY", key)
	if r := ask(t.Context(), t, o, nil); r.Answer != " word" {
		t.Errorf("with one: %+v", r.Ending)
	}
}
