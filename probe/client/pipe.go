package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/curl"
	"tokbeat/probe/internal/transport"
)

// Pipe feeds what another client prints to a new stream and to record, which may be nil.
// Times count from header.Started. What curl adds with -i, -v and its progress meter is understood.
func Pipe(ctx context.Context, input io.Reader, header probe.Header, stream *probe.Stream, record probe.Sink) {
	queue := transport.NewQueue(false)
	go transport.QueueReads(input, header.Started, queue)
	defer queue.Close(io.ErrClosedPipe)
	defer context.AfterFunc(ctx, func() { queue.Close(context.Canceled) })()
	pipe(queue.Pop, header, stream, record)
}

func pipe(next func() (probe.Read, error), header probe.Header, stream *probe.Stream, record probe.Sink) {
	header.Origin = probe.OriginProcess
	p := &piped{sink: probe.WithoutCredentials(probe.Tee(record, stream)), held: probe.Trace{Header: header}}
	p.reader = curl.NewReader(p)
	var err, limit error
	for err == nil && limit == nil && !p.over {
		var read probe.Read
		if read, err = next(); err != nil {
			limit = p.reader.Close()
		} else if limit = p.reader.Feed(read); p.begun {
			err = stream.Err()
		}
	}
	p.begin()
	if errors.Is(err, io.EOF) {
		err = nil
	}
	end := transport.EndOf(err, header.Started, stream)
	switch {
	case end.Cause != probe.EOF:
	case limit != nil:
		end.Cause, end.Detail = probe.Limit, limit.Error()
	case p.over:
		end.Cause, end.Detail = cmp.Or(p.failure.Cause, probe.EOF), curl.SecondResponse
	case p.failure.Cause != "":
		end.Cause, end.Detail = p.failure.Cause, p.failure.Detail
	}
	p.sink.End(end)
}

// piped picks the one response that a stream can have. It holds back what a later response may yet
// replace: a redirect, an error that curl tries again, and text that comes before curl's own.
type piped struct {
	reader   *curl.Reader
	sink     probe.Sink
	held     probe.Trace
	heldSize int
	preamble string
	failure  probe.End

	begun, over bool
}

// Respond implements curl.Handler.
func (p *piped) Respond(response probe.Response) {
	const remark = "an error came before this response, and was skipped"
	earlier, remarks := p.held.Response, &p.held.Header.Remarks
	if p.begun {
		p.over = true
		return
	}
	if earlier != nil && earlier.Status >= 400 && !slices.Contains(*remarks, remark) {
		*remarks = append(*remarks, remark)
	}
	if earlier == nil {
		p.preamble = p.heldText()
	}
	p.held.Response, p.held.Reads, p.heldSize, p.failure = &response, nil, 0, probe.End{}
}

// Read implements curl.Handler.
func (p *piped) Read(read probe.Read) {
	const mostHeld = 1 << 20
	if p.over {
		return
	} else if p.begun {
		p.sink.Read(read)
		return
	}
	p.held.Reads, p.heldSize = append(p.held.Reads, read), p.heldSize+len(read.Data)
	isStream := strings.ContainsAny(read.Data, "{\x00")
	if p.held.Response != nil {
		isStream = p.held.Response.Status < 300
	}
	if isStream || p.heldSize > mostHeld {
		p.begin()
	}
}

// Fail implements curl.Handler.
func (p *piped) Fail(end probe.End) {
	if !p.over {
		p.failure = end
	}
}

func (p *piped) begin() {
	if p.begun {
		return
	}
	said, request := p.preamble+"\n"+p.reader.Requests(), &p.held.Header.Request
	if response, text := p.held.Response, p.heldText(); response != nil && response.Status >= 300 {
		if !strings.HasPrefix(strings.TrimSpace(text), "{") { // A page may quote the request's headers.
			said += text
		}
	}
	if shown := curl.RequestIn(said); shown.Headers != nil || shown.URL != "" {
		request.URL, request.Headers = cmp.Or(shown.URL, request.URL), shown.Headers
	}
	p.held.Play(p.sink)
	p.held.Reads, p.begun = nil, true
}

func (p *piped) heldText() string {
	var text strings.Builder
	for _, read := range p.held.Reads {
		text.WriteString(read.Data)
	}
	return text.String()
}
