// Package h2test is an HTTP/2 server on loopback whose every frame a test chooses.
package h2test

import (
	"bytes"
	"crypto/tls"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
)

// A Conn is one connection, after the settings have been sent.
type Conn struct {
	*http2.Framer
	Number   int    // from 1
	StreamID uint32 // of the latest request
	ended    bool   // the latest request's body is over
}

// Start runs script on each connection, and returns the server's URL and the file of its certificate.
// When script returns, the server ends its side of the connection.
func Start(t *testing.T, script func(*Conn)) (url, certificate string) {
	t.Helper()
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{NextProtos: []string{"h2"}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
		"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
			c := &Conn{Framer: http2.NewFramer(conn, conn), Number: int(connections.Add(1))}
			const window = 1 << 30
			_ = c.WriteSettings(http2.Setting{ID: http2.SettingInitialWindowSize, Val: window})
			_ = c.WriteWindowUpdate(0, window)
			script(c)
			// Closing with bytes unread would reset the connection, and could lose the last frames.
			_ = conn.CloseWrite()
			_, _ = io.Copy(io.Discard, conn)
		},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate = filepath.Join(t.TempDir(), "ca.pem")
	encoded := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(certificate, encoded, 0o600); err != nil {
		t.Fatal(err)
	}
	return server.URL, certificate
}

// Request waits for the next request, and returns its body once it has ended or has at least minBytes.
func (c *Conn) Request(minBytes int) string {
	var body []byte
	for begun := false; !begun || !c.ended && len(body) < minBytes; {
		frame, err := c.ReadFrame()
		if err != nil {
			break
		}
		switch frame := frame.(type) {
		case *http2.HeadersFrame:
			begun, c.StreamID, c.ended = true, frame.StreamID, frame.StreamEnded()
		case *http2.DataFrame:
			body, c.ended = append(body, frame.Data()...), frame.StreamEnded()
		}
	}
	return string(body)
}

// Respond sends the headers of an event stream, and then text, which ends the response if last is set.
func (c *Conn) Respond(text string, last bool) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	_ = encoder.WriteField(hpack.HeaderField{Name: ":status", Value: "200"})
	_ = encoder.WriteField(hpack.HeaderField{Name: "content-type", Value: "text/event-stream", Sensitive: true})
	_ = c.WriteHeaders(http2.HeadersFrameParam{StreamID: c.StreamID, BlockFragment: block.Bytes(), EndHeaders: true})
	_ = c.WriteData(c.StreamID, last, []byte(text))
}

// Sync returns once the client has acted on every frame so far.
func (c *Conn) Sync() {
	_ = c.WritePing(false, [8]byte{})
	for {
		frame, err := c.ReadFrame()
		if _, isPing := frame.(*http2.PingFrame); isPing || err != nil {
			return
		}
	}
}
