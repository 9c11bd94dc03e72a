package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

const (
	// Text is held back only if it ends in at least this many of a secret's first bytes. Holding back every text that
	// ends in the "s" of "sk-" would delay one event in ten.
	shortestHeldStart = shortestInError
	// A secret's start is forgotten when this many events have come without any more of it.
	mostEventsBetween = 64

	toolChannel = 2
)

// A Masker overwrites the secrets in a body as it streams. The body keeps its length and its events their meaning.
// All offsets count from the body's start.
type Masker struct {
	set         *Set
	isError     bool // the body is that of an error status
	finder      *Finder
	changesSeen int // of the set, when finder was made

	window   []byte // the bytes that may yet change, and those that are needed to judge them
	base     int    // the offset of window
	taken    int    // bytes before this have been handed on
	searched int    // no occurrence that is not yet found starts before this
	found    []occurrence

	framer      wire.Framer
	decoder     *wire.Decoder
	framed      int  // the end of the last whole event
	unframed    bool // the body has passed a limit, so no more events will be seen
	afterDamage bool // the latest frame was damaged
	tails       map[textSource]*textTail
	calls       map[int]*callTail // by the call's number
}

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

// NewMasker masks a request's secrets in its reply, and those that the reply's own tool calls and errors show.
func NewMasker(set *Set, isError bool) *Masker {
	set.readsReply = true
	return &Masker{
		set: set, isError: isError, finder: set.InReply(isError), decoder: wire.NewDecoder(nil),
		tails: map[textSource]*textTail{}, calls: map[int]*callTail{},
	}
}

// Feed takes the body's next bytes.
func (m *Masker) Feed(data string) {
	m.search(data)
	if m.unframed = m.unframed || m.framer.Feed(data, m.takeFrame) != nil; m.unframed {
		m.stopFraming()
	}
}

// FeedMessage takes the next message of a stream that has no framing.
func (m *Masker) FeedMessage(name, data string) {
	m.search(data)
	m.takeFrame(wire.Frame{Name: name, Data: data, Start: m.end() - len(data), End: m.end()})
}

// FeedText takes the plain text of the next event of a stream that is already decoded.
// channel is 0 for reasoning, 1 for the answer, 2 for a tool call, and -1 for an event that is no chunk.
func (m *Masker) FeedText(channel int, text string) {
	m.search(text)
	frame := wire.Frame{Start: m.end() - len(text), End: m.end()}
	next := piece{frame: frame, text: text, plain: true}
	if channel == toolChannel {
		m.extendCall(0, next)
		m.findNewSecrets(frame.Start)
	}
	m.maskFound(frame)
	m.framed = frame.End
	if channel >= 0 {
		m.extendTail(textSource{channel: channel}, next)
	}
	m.forgetOldTails()
}

// search appends data to the window, and notes the secrets that it completes.
func (m *Masker) search(data string) {
	m.trimWindow()
	m.window = append(m.window, data...)
	m.searchRest()
}

func (m *Masker) searchRest() {
	found, open := m.finder.find(string(m.window[m.searched-m.base:]))
	for _, o := range found {
		o.start, o.end = m.searched+o.start, m.searched+o.end
		m.found = append(m.found, o)
	}
	m.searched += open
}

// Close masks what is left, after which Take holds nothing back.
func (m *Masker) Close() {
	if !m.unframed {
		m.framer.Close(m.takeFrame)
	}
	m.stopFraming()
	m.searched = m.end()
}

// Skip gives up the bytes so far, which have been handed on as they came.
func (m *Masker) Skip() { m.taken = m.end() }

// Take returns the body's next size bytes, masked, unless they may yet turn out to hold a secret.
// The result is valid until the next Feed.
func (m *Masker) Take(size int) (masked []byte, isFinal bool) {
	finalBefore := m.searched
	// A binary frame may hold base64, in which no secret shows until it is whole. After a damaged one, none may come.
	if m.framer.Framing() == wire.EventStream && !m.afterDamage || m.mayShowNewSecret() {
		finalBefore = min(finalBefore, m.framed)
	}
	if len(m.found) > 0 {
		finalBefore = min(finalBefore, m.found[0].start)
	}
	for _, tail := range m.tails {
		if len(tail.text()) >= shortestHeldStart {
			finalBefore = min(finalBefore, tail.pieces[0].frame.Start)
		}
	}
	for _, call := range m.calls {
		if len(call.pieces) > 0 {
			finalBefore = min(finalBefore, call.pieces[0].frame.Start)
		}
	}
	if size > 0 && (m.taken+size > finalBefore || m.mayStartSplitSecret(m.taken+size)) {
		return nil, false
	}
	m.taken += size
	return m.bytes(m.taken-size, m.taken), true
}

// mayStartSplitSecret reports whether a secret's first bytes are in an event that is not yet whole and decoded.
func (m *Masker) mayStartSplitSecret(before int) bool {
	from, to := max(m.taken, m.framed), min(before+shortestHeldStart-1, m.end())
	return from < before && slices.ContainsFunc(m.finder.secrets, func(c secret) bool {
		return bytes.Contains(m.bytes(from, to), []byte(c.value[:shortestHeldStart]))
	})
}

func (m *Masker) end() int { return m.base + len(m.window) }

func (m *Masker) bytes(start, end int) []byte { return m.window[start-m.base : end-m.base] }

// trimWindow drops the bytes that have been handed on and are no longer needed to judge later ones.
func (m *Masker) trimWindow() {
	keep := min(m.taken, m.framed, m.searched)
	for _, tail := range m.tails {
		keep = min(keep, tail.pieces[0].frame.Start)
	}
	if keep > m.base {
		m.window, m.base = append(m.window[:0], m.window[keep-m.base:]...), keep
	}
}

// stopFraming masks all that has been found, without waiting for the event around it to end.
func (m *Masker) stopFraming() {
	m.endCalls()
	m.framed = m.end()
	clear(m.tails)
	m.maskFound(wire.Frame{Shape: wire.Corrupt, End: m.end()})
}

func (m *Masker) takeFrame(frame wire.Frame) {
	var message wire.Decoded
	isRead := m.decoder.Decode(frame, m.framer.Framing(), &message) == nil
	// A comment or a stray line that comes before an event is whole lets the event's bytes be forgotten.
	raw := string(m.bytes(max(frame.Start, m.base), max(frame.End, m.base)))
	m.learn(piece{frame: frame, raw: raw}, &message)
	m.maskFound(frame)
	m.framed, m.afterDamage = frame.End, frame.Shape == wire.Corrupt
	m.editWrapped(frame, func(event []byte) { copy(event, m.finder.Mask(string(event))) })
	if !isRead {
		return
	}
	for channel, text := range [...]string{message.Reasoning, message.Answer, message.Tool} {
		m.extendTail(textSource{channel: channel}, piece{frame: frame, raw: raw, text: text})
	}
	if message.Kind == wire.Unknown || m.decoder.Facts.Dialect == "" {
		wire.EachString(frame, func(path, text string) {
			m.extendTail(textSource{path: path}, piece{frame: frame, raw: raw, text: text})
		})
	}
	m.forgetOldTails()
	if facts := m.decoder.Facts; facts.Terminated || facts.Error != "" {
		clear(m.tails)
		m.endCalls()
	}
}

// maskFound masks the occurrences up to a frame's end, now that the bytes around them are known.
func (m *Masker) maskFound(frame wire.Frame) {
	changed := false
	for ; len(m.found) > 0 && m.found[0].start < frame.End; m.found = m.found[1:] {
		changed = m.mask(m.found[0]) || changed
	}
	if changed {
		m.updateChecksum(frame)
	}
}

func (m *Masker) mask(o occurrence) (changed bool) {
	if o.end <= m.taken || !o.isMasked(m.window, m.base) {
		return false
	}
	overwrite(m.bytes(max(o.start, m.taken), o.end))
	return true
}

// updateChecksum keeps a binary frame valid.
func (m *Masker) updateChecksum(frame wire.Frame) {
	if m.framer.Framing() == wire.EventStream && frame.Shape != wire.Corrupt {
		content := frame.End - crc32.Size
		binary.BigEndian.PutUint32(m.bytes(content, frame.End), crc32.ChecksumIEEE(m.bytes(frame.Start, content)))
	}
}

// editWrapped changes the event that a frame holds in base64, if it holds one and that has not been handed on.
func (m *Masker) editWrapped(frame wire.Frame, edit func(event []byte)) (isWrapped bool) {
	original, offset := wire.Wrapped(frame.Data)
	if original == nil || frame.Start < m.base {
		return original != nil
	}
	raw := m.bytes(frame.Start, frame.End)
	start := bytes.Index(raw, []byte(frame.Data[:offset])) + offset
	if start < offset || frame.Start+start < m.taken {
		return true
	}
	// The window is decoded, and not the frame, because it has what was masked earlier.
	encoded := raw[start:min(len(raw), start+base64.StdEncoding.EncodedLen(len(original)))]
	if event, err := base64.StdEncoding.AppendDecode(nil, encoded); err == nil {
		edit(event)
		base64.StdEncoding.Encode(encoded, event)
		m.updateChecksum(frame)
	}
	return true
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
