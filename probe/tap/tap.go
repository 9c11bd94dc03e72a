// Package tap is a reverse proxy that inspects the streams it forwards.
// Forwarding never waits for inspection.
//
// It is public only for the sake of the command tokbeat tap. Other programs should start from probe and probe/client.
package tap

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/internal/transport"
	"tokbeat/probe/internal/wire"
)

// Options configure a Proxy.
type Options struct {
	Upstream string
	Network  client.Network
	Header   probe.Header // its dialect, text field, tokenizer and note go to every stream
	Getenv   func(string) string

	// Record, if set, returns a sink for a call, or nil. Finished, if set, gets each call's report.
	// Both may be slow, and may run for several calls at once.
	Record   func(*Call) probe.Sink
	Finished func(*Call, *probe.Report)
}

// A Call is one request of the app's and its reply: an entry of the collection that Proxy.Streams returns.
type Call probe.Entry

// A Proxy forwards every request to one upstream.
type Proxy struct {
	options    Options
	upstream   *url.URL
	transport  *transport.Transport
	inspecting sync.WaitGroup
	streams    probe.Collection
	requests   atomic.Int64
}

// New checks the options, and loads the tokenizer so that no call has to.
func New(o Options) (*Proxy, error) {
	if o.Upstream == "" {
		return nil, errors.New("tap needs an upstream: pass --url, or set TOKBEAT_URL")
	}
	upstream, err := client.ParseURL(o.Upstream)
	if err != nil {
		return nil, err
	}
	if upstream.User != nil {
		return nil, errors.New("tap adds no credentials: take them out of --url, and let the app send its own")
	}
	config, err := o.Network.TLS()
	if err != nil {
		return nil, err
	}
	probe.LoadTokenizer(o.Header.Tokenizer)
	forward := &transport.Transport{TLS: config, HTTP1: o.Network.HTTP1, Backpressure: true, Cautious: true}
	if o.Getenv != nil {
		forward.Proxy = client.ProxyFrom(o.Getenv)
	}
	return &Proxy{options: o, upstream: upstream, transport: forward}, nil
}

// Upstream is where requests go, without credentials.
func (p *Proxy) Upstream() string { return probe.SafeURL(p.upstream.String()) }

// Streams returns the calls that are under way and the latest that have finished. The proxy goes on adding to it.
func (p *Proxy) Streams() *probe.Collection { return &p.streams }

// Requests is the number of requests that have come, whether or not they were calls to a model.
func (p *Proxy) Requests() int { return int(p.requests.Load()) }

// Close waits for the last reports. The server must have stopped first.
func (p *Proxy) Close() {
	p.inspecting.Wait()
	p.transport.Close()
}

// ServeHTTP forwards one request.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.requests.Add(1); r.Method == http.MethodConnect {
		const advice = "tokbeat tap is a reverse proxy: use its address as the app's base URL"
		http.Error(w, advice, http.StatusMethodNotAllowed)
		return
	}
	began, control := time.Now(), http.NewResponseController(w)
	_ = control.EnableFullDuplex() // The upstream may answer before the request has all been sent.
	outbound, sent := p.outbound(r)
	inspector := p.newInspector(outbound, sent, began)

	options := transport.Options{T0: began, Reuse: true, OnResend: inspector.addRemark}
	exchange, err := p.transport.Do(outbound, options)
	if outbound.Body != nil && !sent.ended.Load() {
		// In full duplex, net/http breaks the next request on a connection whose last body was left unread.
		w.Header().Set("Connection", "close")
	}
	if err != nil {
		inspector.fail(err)
		message, _ := json.Marshal("tokbeat tap cannot reach its upstream: " + transport.Explain(err))
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(w, `{"error":{"message":`+string(message)+`}}`)
		return
	}
	defer exchange.Close()

	header := w.Header()
	header["Date"], header["Content-Type"] = nil, nil // Otherwise net/http would add its own.
	for name, values := range endToEnd(exchange.Header) {
		header[name] = values
	}
	w.WriteHeader(exchange.Response.Status)
	_ = control.Flush()
	inspector.respond(exchange)

	err = relay(w, control, exchange, inspector)
	inspector.end(err)
	if !errors.Is(err, io.EOF) {
		panic(http.ErrAbortHandler) // This breaks the connection, so that the app sees a cut stream as cut.
	}
}

// relay passes the body to the app, and each read to the inspector only once the app has it.
func relay(w io.Writer, control *http.ResponseController, exchange *transport.Exchange, inspector *inspector) error {
	for {
		read, err := exchange.Next()
		if err != nil {
			return err
		}
		_, err = io.WriteString(w, read.Data)
		err = cmp.Or(err, control.Flush())
		inspector.read(read)
		if err != nil {
			return errHungUp
		}
	}
}

// outbound addresses the app's request to the upstream, whatever host it named.
func (p *Proxy) outbound(r *http.Request) (*http.Request, *requestBody) {
	address := *p.upstream
	address.RawPath = joinPaths(p.upstream.EscapedPath(), r.URL.EscapedPath())
	address.Path, _ = url.PathUnescape(address.RawPath)
	address.RawQuery = strings.Trim(address.RawQuery+"&"+r.URL.RawQuery, "&")

	request := &http.Request{Method: r.Method, URL: &address, ContentLength: r.ContentLength}
	request.Header = endToEnd(r.Header)
	if request.Header["User-Agent"] == nil {
		request.Header.Set("User-Agent", "") // Otherwise net/http would add its own.
	}
	sent := &requestBody{from: r.Body}
	if r.ContentLength != 0 {
		request.GetBody = sent.open
		request.Body, _ = sent.open() // Nothing has been read, so this cannot fail.
	}
	return request.WithContext(r.Context()), sent
}

// joinPaths does not repeat what the upstream's path ends with and the request's starts with, such as /v1.
// If the upstream's path is one endpoint of an API, the others beside it can be reached too.
func joinPaths(base, path string) string {
	base, path = strings.TrimSuffix(base, "/"), "/"+strings.TrimPrefix(path, "/")
	for i := range len(base) {
		if base[i] == '/' && strings.HasPrefix(path+"/", base[i:]+"/") {
			return base[:i] + path
		}
	}
	if dialect, ending := wire.ForPath(base); dialect != nil {
		if root := strings.TrimSuffix(base, ending); root != "" && strings.HasPrefix(path, root+"/") {
			return path
		}
	}
	return base + path
}

var hopByHopHeaders = []string{
	"Connection", "Expect", "Keep-Alive", "Proxy-Authorization", "Proxy-Connection",
	"Te", "Trailer", "Transfer-Encoding", "Upgrade",
}

// endToEnd leaves out the headers that belong to one connection.
func endToEnd(header http.Header) http.Header {
	kept := header.Clone()
	for name := range strings.SplitSeq(strings.Join(header["Connection"], ","), ",") {
		kept.Del(strings.TrimSpace(name))
	}
	for _, name := range hopByHopHeaders {
		kept.Del(name)
	}
	return kept
}
