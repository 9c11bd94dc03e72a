package probe

import (
	"cmp"
	"math"
	"strings"
	"sync"
	"time"

	"tokbeat/probe/internal/tokens"
	"tokbeat/probe/internal/wire"
)

// A Stream holds one reply's reads and the events decoded from them. It only ever grows.
// One goroutine feeds it as a Sink, while any others ask it for reports.
// The zero value is ready to use.
type Stream struct {
	// DiscardBytes keeps only the size of each read after the first few, which more than halves the memory.
	// The figures are the same, but Trace, Redacted and Report.Raw lack the bytes. Set it before Begin.
	DiscardBytes bool

	// Only the goroutine that feeds the stream uses these.
	tokenizer      *tokens.Tokenizer
	framer         wire.Framer
	decoder        *wire.Decoder
	decoded        wire.Decoded
	texts          [channelCount]strings.Builder
	bodyBytes      int
	textlessTokens int  // of the chunks that came without their text
	lastOutput     int  // Seq of the last output event
	discards       bool // the latest read and all later ones lose their bytes
	draft          streamState

	// mu guards only the copy of draft that readers see, so that a report never waits for the parser.
	mu        sync.Mutex
	published streamState
}

// Inspect feeds a whole trace to a new Stream.
func Inspect(trace Trace) *Stream {
	stream := &Stream{}
	stream.draft.Reads = make([]Read, 0, min(len(trace.Reads), maxReads))
	stream.draft.events = make([]Event, 0, min(len(trace.Reads), maxEvents))
	trace.Play(stream)
	return stream
}

// Begin implements Sink.
func (s *Stream) Begin(h Header) {
	h.Clock, h.Origin = cmp.Or(h.Clock, ClockRead), cmp.Or(h.Origin, OriginRequest)
	s.tokenizer = tokenizerFor(h.Tokenizer)
	dialect, _ := wire.Named(h.Dialect) // If this version lacks the name, the dialect is detected.
	s.draft.Header = h
	decoder := wire.NewDecoder(dialect)
	if h.Redaction != nil {
		decoder.ReadRedacted(h.Redaction.TextField)
	} else if h.Unit != UnitEvent {
		decoder.FindText(h.TextField)
	}
	s.startWith(decoder)
	s.publish()
}

func (s *Stream) startWith(decoder *wire.Decoder) {
	s.decoder, s.draft.tokenCache = decoder, new([channelCount]tokens.Prefixes)
	s.draft.factHistory = []atEvent[wire.Facts]{{0, decoder.Facts}}
}

// rereadIfNeeded decodes all the reads again when an event has shown that those before it were misread.
// Earlier reports keep the state that they were made from.
func (s *Stream) rereadIfNeeded() (reread bool) {
	if !s.decoder.MustReread() || s.discards {
		return false
	}
	decoder, reads := s.decoder.Restarted(), s.draft.Reads
	s.draft = streamState{Trace: Trace{Header: s.draft.Header, Response: s.draft.Response}}
	s.framer, s.texts, s.bodyBytes, s.lastOutput = wire.Framer{}, [channelCount]strings.Builder{}, 0, 0
	s.startWith(decoder)
	for _, read := range reads {
		s.takeRead(read)
	}
	return true
}

func (s *Stream) takeRead(r Read) {
	s.draft.Reads = append(s.draft.Reads, r)
	s.bodyBytes += len(r.Data)
	s.discards = s.discards || s.mayDiscard()
	switch unit := s.draft.Header.Unit; {
	case s.draft.hasErrorStatus(): // The body is an error page, which End decodes as one event.
	case unit == UnitBytes:
		err := s.framer.Feed(r.Data, s.takeFrame)
		s.draft.limitErr = cmp.Or(s.draft.limitErr, err)
	case unit == UnitEvent:
		s.takeDecoded(r)
	default:
		s.takeFrame(wire.Frame{Name: r.item().Name, Data: r.Data, Start: s.bodyBytes - len(r.Data), End: s.bodyBytes})
	}
	s.draft.eventsBeforeEnd = len(s.draft.events)
	if !s.rereadIfNeeded() && s.discards {
		s.draft.Reads[len(s.draft.Reads)-1] = Read{At: r.At, WireBytes: s.draft.Header.Unit.wireSize(r), Lag: r.Lag}
	}
}

// mayDiscard reports whether bytes can be dropped from the latest read on. The first reads are always kept: a reply
// with several choices or without blank lines shows that early, and its earlier bytes are then needed again.
// They are also needed until it is settled which field has the text.
func (s *Stream) mayDiscard() bool {
	const keptReads = 16
	return s.DiscardBytes && len(s.draft.Reads) > keptReads && !s.draft.hasErrorStatus() && !s.decoder.IsSearching()
}

// Respond implements Sink.
func (s *Stream) Respond(r Response) {
	if s.draft.Response = &r; s.decoder != nil {
		s.decoder.HasStreamType = strings.Contains(r.Headers["content-type"], "ndjson")
	}
	s.publish()
}

// Read implements Sink. If the reply passes a limit on size, Read ends the stream, and Err names the limit.
func (s *Stream) Read(r Read) {
	if s.draft.End != nil {
		return
	}
	if s.draft.limitErr = s.checkLimits(r); s.draft.limitErr == nil {
		s.takeRead(r)
	}
	if s.draft.limitErr != nil {
		s.End(End{At: r.At, Cause: Limit, Detail: s.draft.limitErr.Error()})
		return
	}
	s.publish()
}

func (s *Stream) checkLimits(r Read) error {
	switch size := s.bodyBytes + len(r.Data); {
	case size > maxErrorBodyBytes && s.draft.hasErrorStatus():
		return errErrorBodySize
	case size > maxBodyBytes && s.draft.contentEncoding() != "":
		return errDecodedSize
	case size > maxBodyBytes:
		return errBodySize
	case len(s.draft.Reads) >= maxReads:
		return errReadCount
	}
	return nil
}

// End implements Sink.
func (s *Stream) End(e End) {
	if s.draft.End != nil {
		return
	}
	if s.draft.hasErrorStatus() && s.bodyBytes > 0 {
		s.takeFrame(wire.Frame{Name: "error", Data: joinReads(s.draft.Reads), End: s.bodyBytes})
	} else if e.Cause != Limit {
		for again := true; again; again = s.rereadIfNeeded() {
			s.framer.Close(s.takeFrame)
		}
	}
	s.draft.End = &e
	s.draft.restoreCounts()
	s.publish()
}

func (s *Stream) takeFrame(frame wire.Frame) {
	if s.draft.limitErr == nil {
		s.draft.limitErr = s.decoder.Decode(frame, s.framer.Framing(), &s.decoded)
	}
	s.addEvent(frame, strings.HasPrefix(frame.Data, "{") || s.decoded.HasText(), false)
}

// takeDecoded takes a read of UnitEvent, which needs neither framing nor a dialect.
func (s *Stream) takeDecoded(r Read) {
	item := r.item()
	isChunk := decodeItem(item, r.Data, &s.decoded, &s.decoder.Facts)
	if isChunk && r.Data == "" {
		if s.textlessTokens += min(s.decoded.Tokens, maxTextlessTokens+1); s.textlessTokens > maxTextlessTokens {
			s.draft.limitErr = errTokenCount
		}
	}
	// For other tools' formulas, each event but the terminator is taken to have come as a JSON object.
	s.addEvent(wire.Frame{Start: s.bodyBytes - len(r.Data), End: s.bodyBytes}, item.Kind != KindDone, isChunk)
}

// addEvent makes an event of s.decoded, unless a limit has been passed.
func (s *Stream) addEvent(frame wire.Frame, isJSON, isChunk bool) {
	d, m := &s.draft, &s.decoded
	if d.limitErr == nil && len(d.events) >= maxEvents {
		d.limitErr = errEventCount
	}
	if d.limitErr != nil {
		return
	}
	event := Event{
		Seq: len(d.events) + 1, Read: len(d.Reads), Kind: string(m.Kind), Text: m.Detail,
		IsEmptyReasoning: m.MarksReasoning && !m.HasText(),
		noChoices:        m.NoChoices, isJSON: isJSON,
		isBinary:        s.framer.Framing() == wire.EventStream,
		hasUnreadOutput: m.Unread != "" || d.Header.Redaction.hadUnreadOutput(len(d.events)+1),
		rawSize:         int32(frame.End - frame.Start), bytesAfter: int32(s.bodyBytes - frame.End),
	}
	if frame.Unframed && d.firstUnframed.seq == 0 {
		d.firstUnframed = atEvent[time.Duration]{event.Seq, d.Reads[event.Read-1].At}
		d.backdate(&event)
	}
	if s.discards {
		event.rawSize, event.bytesAfter = 0, 0
	}
	event.At, event.IsUntimed = d.Reads[event.Read-1].At, event.Read <= d.Header.UntimedReads
	event.IsSameRead = len(d.events) > 0 && d.events[len(d.events)-1].Read == event.Read
	if isChunk || m.HasText() {
		s.takeText(&event)
	}
	d.addEvent(event, m, s.decoder.Facts)
}

func (s *Stream) takeText(event *Event) {
	m := &s.decoded
	for channel, text := range [channelCount]string{m.Reasoning, m.Answer, m.Tool} {
		if text != "" {
			s.texts[channel].WriteString(text)
			s.draft.texts[channel] = s.texts[channel].String()
			event.textSizes[channel] = int32(len(text))
			event.channelSet |= 1 << channel
		}
	}
	if event.Text = m.Reasoning + m.Answer + m.Tool; s.DiscardBytes {
		event.Text = strings.Clone(event.Text) // A substring would keep the whole read in memory.
	}
	if m.CreatedAt != "" {
		if created, err := time.Parse(time.RFC3339Nano, m.CreatedAt); err == nil {
			event.createdAt = created.UnixNano()
		}
	}
	switch redaction := s.draft.Header.Redaction; {
	case event.Text == "": // The source has only the chunk's time, and perhaps its count.
		event.Tokens, event.Estimated = max(1, m.Tokens), m.Tokens == 0
		event.channelSet = 1 << channelOf(event.Kind)
	case redaction != nil:
		event.Tokens, event.Estimated = redaction.tokensOf(event.Seq, len(event.Text))
	case m.Tokens > 0:
		event.Tokens = m.Tokens
	default:
		event.Tokens, event.Estimated = max(1, s.tokenizer.Count(event.Text)), true
	}
	if s.lastOutput > 0 && s.draft.isTimed() && !s.draft.events[s.lastOutput-1].IsUntimed {
		event.Gap, event.HasGap = event.At-s.draft.events[s.lastOutput-1].At, true
	}
	s.lastOutput = event.Seq
}

func (s *Stream) publish() {
	s.mu.Lock()
	s.published = s.draft
	s.mu.Unlock()
}

func (s *Stream) snapshot() streamState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.published
}

// Trace returns what has been fed so far. The caller must not change it.
func (s *Stream) Trace() Trace { return s.snapshot().Trace }

// Err names the limit that the stream has passed, if any.
func (s *Stream) Err() error { return s.snapshot().limitErr }

// Terminated reports whether the dialect's last event has come.
func (s *Stream) Terminated() bool {
	state := s.snapshot()
	return state.lastFacts().Terminated
}

// Events returns the events so far, with the counts that they had on arrival.
// It is cheap enough to call for every frame. The caller must not change them.
func (s *Stream) Events() []Event { return s.snapshot().events }

// Report analyses everything fed so far.
func (s *Stream) Report() *Report { return s.ReportAt(math.MaxInt64) }

// ReportAt analyses what had arrived by a moment. It equals the Report of a Stream fed only that much,
// except that it knows from the start which of several choices is inspected, and which field has the text.
func (s *Stream) ReportAt(at time.Duration) *Report {
	state := s.snapshot()
	state.truncateTo(at)
	return analyse(&state)
}
