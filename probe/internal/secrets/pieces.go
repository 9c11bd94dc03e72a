package secrets

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// This file follows a reply's text from event to event, to mask a secret that comes in several pieces.

// A textSource is one of a reply's channels or, in events that no dialect reads, one field. Every field is watched,
// because which of them is the text shows only after its first pieces have been handed on.
type textSource struct {
	channel int // 0 for reasoning, 1 for the answer, and 2 for tool calls
	path    string
}

// A textTail is the end of one source's text, kept while it may be the start of a secret that is split over events.
type textTail struct {
	pieces []piece // never empty
	events int     // since the last piece, and with that piece's own
}

// A piece is some of one event's text, from an offset in that text to its end.
type piece struct {
	frame wire.Frame
	raw   string // the frame's last bytes, before any were masked
	text  string
	from  int
	plain bool // the frame's bytes are the text itself, and not JSON
}

func (tail textTail) text() string {
	var joined strings.Builder
	for _, p := range tail.pieces {
		joined.WriteString(p.text[p.from:])
	}
	return joined.String()
}

// extendTail adds an event's text to its source's tail, and masks each piece of a secret that it completes.
func (m *Masker) extendTail(source textSource, next piece) {
	if next.text == "" {
		return
	}
	var pieces []piece
	if tail := m.tails[source]; tail != nil {
		pieces = tail.pieces
	}
	if pieces = m.joinPiece(pieces, next); len(pieces) > 0 {
		m.tails[source] = &textTail{pieces: pieces}
	} else {
		delete(m.tails, source)
	}
}

// joinPiece returns the pieces that may still be the start of a secret once another has come.
func (m *Masker) joinPiece(pieces []piece, next piece) (open []piece) {
	earlier := textTail{pieces: pieces}.text()
	found, openFrom := m.finder.find(earlier + next.text)
	isSplit := len(found) > 0 && found[0].start < len(earlier) && found[0].end > len(earlier)
	if len(pieces) > 0 && !isSplit && openFrom >= len(earlier) {
		if last := pieces[len(pieces)-1]; strings.HasPrefix(next.text, last.text) {
			return m.joinCumulative(pieces, next)
		}
	}
	start := 0
	for _, p := range append(pieces, next) {
		end := start + len(p.text) - p.from
		if isSplit && found[0].start < end {
			m.maskPiece(p, p.from+max(found[0].start-start, 0), p.from+min(found[0].end, end)-start)
		}
		if openFrom < end {
			p.from += max(openFrom-start, 0)
			open = append(open, p)
		}
		start = end
	}
	return open
}

// joinCumulative is joinPiece for a piece that holds all the text so far. Each such piece ends in more of a secret.
func (m *Masker) joinCumulative(pieces []piece, next piece) (open []piece) {
	next.from = pieces[0].from
	found, openFrom := m.finder.find(next.text[next.from:])
	if openFrom == 0 {
		return append(pieces, next)
	}
	if len(found) > 0 {
		for _, p := range pieces {
			if from := next.from + found[0].start; from < len(p.text) {
				m.maskPiece(p, from, len(p.text))
			}
		}
	}
	return m.joinPiece(nil, next)
}

func (m *Masker) forgetOldTails() {
	for source, tail := range m.tails {
		if tail.events++; tail.events > mostEventsBetween+1 {
			delete(m.tails, source)
		}
	}
	for _, call := range m.calls {
		if call.events++; call.events > mostEventsBetween+1 {
			m.scanCall(call, true)
		}
	}
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// maskPiece masks a range of an event's text in the event's bytes.
func (m *Masker) maskPiece(p piece, from, to int) {
	if p.plain {
		m.mask(occurrence{start: p.frame.Start + from, end: p.frame.Start + to, anywhere: true})
		return
	}
	isWrapped := m.editWrapped(p.frame, func(event []byte) {
		original, _ := wire.Wrapped(p.frame.Data)
		for _, o := range placesOf(p.text, from, to, original) {
			overwrite(event[o.start:o.end])
		}
	})
	if isWrapped {
		return
	}
	data := p.raw[max(0, strings.Index(p.raw, p.frame.Data[:min(2, len(p.frame.Data))])):]
	offset := p.frame.End - len(data)
	for _, o := range placesOf(p.text, from, to, []byte(data)) {
		if m.mask(occurrence{start: offset + o.start, end: offset + o.end}) {
			m.updateChecksum(p.frame)
		}
	}
}

// placesOf finds a range of a text in each of some JSON's strings that is that text.
func placesOf(text string, from, to int, json []byte) (places []occurrence) {
	for _, quoted := range jsonString.FindAllIndex(json, -1) {
		start, raw := quoted[0]+1, string(json[quoted[0]+1:quoted[1]-1])
		if gjson.Parse(`"`+raw+`"`).Str == text {
			places = append(places, occurrence{start: start + rawLength(raw, from), end: start + rawLength(raw, to)})
		}
	}
	return places
}

// rawLength is how many bytes of a JSON string's content make up a number of decoded bytes.
func rawLength(raw string, decoded int) (length int) {
	for decoded > 0 && length < len(raw) {
		unit := raw[length : length+1]
		if unit == `\` {
			unit = jsonEscape.FindString(raw[length:])
			decoded -= len(gjson.Parse(`"`+unit+`"`).Str) - 1
		}
		length, decoded = length+len(unit), decoded-1
	}
	return length
}

var jsonEscape = regexp.MustCompile(`^\\(?:u[dD][89abAB]..\\u....|u....|.?)`)
