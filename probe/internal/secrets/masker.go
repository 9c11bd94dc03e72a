package secrets

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"slices"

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
