package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/body"
	"tokbeat/probe/curl"
	"tokbeat/probe/internal/transport"
)

// ErrSecondResponse means that piped input held more than one response. A stream has only one, which is the first.
var ErrSecondResponse = errors.New(
	"a second response followed, and was not read; save the output and replay it to see each")

// ReadPipe feeds what another client prints to a new stream and to record, which may be nil. Times count from
// header.Started. What curl adds with -i, -v and its progress meter is understood. If header.Unit is
// probe.UnitEvent, the input is plain text instead, and each of its lines is one chunk.
//
// It returns ErrSecondResponse if it left input unread for that reason, and otherwise nil. Whatever goes wrong with
// the stream itself is in the stream's report.
func ReadPipe(ctx context.Context, from io.Reader, header probe.Header, stream *probe.Stream, record probe.Sink) error {
	queue := transport.NewQueue(false)
	go transport.QueueReads(from, header.Started, queue)
	defer queue.Close(io.ErrClosedPipe)
	defer context.AfterFunc(ctx, func() { queue.Close(context.Canceled) })()
	if header.Unit == probe.UnitEvent {
		feedLines(queue.Pop, header, stream, record)
		return nil
	}
	return feedPiped(queue.Pop, header, stream, record)
}

func feedPiped(next body.Source, header probe.Header, stream *probe.Stream, record probe.Sink) (err error) {
	header.Origin = probe.OriginProcess
	p := &responsePicker{sink: probe.WithoutCredentials(probe.Tee(record, stream)), held: probe.Trace{Header: header}}
	p.reader = curl.NewReader(p)
	var readErr, limitErr error
	for readErr == nil && limitErr == nil && !p.sawSecond {
		var read probe.Read
		if read, readErr = next(); readErr != nil {
			limitErr = p.reader.Close()
		} else if limitErr = p.reader.Feed(read); p.begun {
			readErr = stream.Err()
		}
	}
	p.begin()
	if errors.Is(readErr, io.EOF) {
		readErr = nil
	}
	end := transport.EndOf(readErr, header.Started, stream)
	switch {
	case end.Cause != probe.EOF:
	case limitErr != nil:
		end.Cause, end.Detail = probe.Limit, limitErr.Error()
	case p.sawSecond:
		err = ErrSecondResponse
		end.Cause, end.Detail = cmp.Or(p.failure.Cause, probe.EOF), err.Error()
	case p.failure.Cause != "":
		end.Cause, end.Detail = p.failure.Cause, p.failure.Detail
	}
	p.sink.End(end)
	return err
}

// maxHeldBytes bounds what is held back in case a later response replaces it.
const maxHeldBytes = 1 << 20

// A responsePicker picks the one response that a stream can have. It holds back what a later response may yet
// replace: a redirect, an error after which curl tries again, and text that comes before curl's own.
type responsePicker struct {
	reader    *curl.Reader
	sink      probe.Sink
	held      probe.Trace
	heldBytes int
	preamble  string    // the text before the first response, which may show a key
	failure   probe.End // why curl gave up on the current response, if it did

	skippedError bool // a response with an error status was replaced
	begun        bool // the sink has the response, so no other can replace it
	sawSecond    bool // another response came after that
}

// Respond implements curl.Handler.
func (p *responsePicker) Respond(response probe.Response) {
	switch earlier := p.held.Response; {
	case p.begun:
		p.sawSecond = true
		return
	case earlier == nil:
		p.preamble = p.heldText()
	case earlier.Status >= http.StatusBadRequest:
		p.skippedError = true
	}
	p.held.Response, p.held.Reads, p.heldBytes, p.failure = &response, nil, 0, probe.End{}
}

// Read implements curl.Handler.
func (p *responsePicker) Read(read probe.Read) {
	if p.sawSecond {
		return
	}
	if p.begun {
		p.sink.Read(read)
		return
	}
	p.held.Reads, p.heldBytes = append(p.held.Reads, read), p.heldBytes+len(read.Data)
	// Without a status to go by, JSON shows that the reply has started: an event holds an object, or is a string.
	isReply := strings.Contains(read.Data, "{") || strings.Contains(read.Data, `data: "`) ||
		strings.HasPrefix(read.Data, `"`)
	if p.held.Response != nil {
		isReply = p.held.Response.Status < http.StatusMultipleChoices
	}
	if isReply || p.heldBytes > maxHeldBytes {
		p.begin()
	}
}

// Fail implements curl.Handler.
func (p *responsePicker) Fail(end probe.End) {
	if !p.sawSecond {
		p.failure = end
	}
}

// begin gives the sink what was held. The header has the request that curl showed, so that its keys are masked.
func (p *responsePicker) begin() {
	if p.begun {
		return
	}
	header := &p.held.Header
	if p.skippedError {
		header.Remarks = append(header.Remarks, "an error came before this response, and was skipped")
	}
	requestText := p.preamble + "\n" + p.reader.Requests()
	if response := p.held.Response; response != nil && response.Status >= http.StatusMultipleChoices {
		if page := p.heldText(); !strings.HasPrefix(strings.TrimSpace(page), "{") {
			requestText += page // An error page may quote the request's headers.
		}
	}
	if shown := curl.RequestIn(requestText); shown.Headers != nil || shown.URL != "" {
		header.Request.URL, header.Request.Headers = cmp.Or(shown.URL, header.Request.URL), shown.Headers
	}
	p.held.Play(p.sink)
	p.held.Reads, p.begun = nil, true
}

func (p *responsePicker) heldText() string {
	var text strings.Builder
	for _, read := range p.held.Reads {
		text.WriteString(read.Data)
	}
	return text.String()
}
