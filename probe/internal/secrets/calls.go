package secrets

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
)

// This file finds the secrets that only the reply shows: in the arguments of its tool calls, and in its errors.

const (
	// callContextBytes of a call's arguments are kept to show what the next piece belongs to.
	callContextBytes = 100
	// longestHeldValue holds any private key. A longer value is judged by its start.
	longestHeldValue = 8 << 10
)

// newSecretHints are in the events that start a tool call or hold an error, or in the wrapper that hides one.
var newSecretHints = []string{"tool", "Tool", "TOOL", "_call", "Call", `"bytes"`, `"error`}

// LongestHint is the length of the longest text that MayShowNewSecret looks for.
const LongestHint = len(`"bytes"`)

// MayShowNewSecret reports whether a reply needs a Masker from these bytes on, even if its request had no secret.
func MayShowNewSecret(data string) bool {
	return slices.ContainsFunc(newSecretHints, func(hint string) bool { return strings.Contains(data, hint) })
}

// mayShowNewSecret reports whether the event that has begun must be whole before any of it is handed on.
func (m *Masker) mayShowNewSecret() bool {
	begun := m.bytes(max(m.framed, m.base), m.end())
	hasCalls := len(m.calls) > 0
	return !m.unframed && (m.isError || hasCalls && bytes.ContainsRune(begun, '"') || MayShowNewSecret(string(begun)))
}

// A callTail is the end of one call's arguments. Its pieces are held back while they may be part of a credential.
type callTail struct {
	textTail
	context string // the masked text just before the pieces
}

// learn masks the credentials that an event shows, and has them found wherever it or a later event repeats them.
func (m *Masker) learn(event piece, message *wire.Decoded) {
	if m.isError || message.Kind == wire.Error {
		m.set.maskText(event.raw, false)
	}
	if !message.HasText() && (len(m.calls) > 0 || MayShowNewSecret(event.raw)) && !gjson.Valid(event.frame.Data) {
		m.learnFromCutEvent(event.raw, event.frame.End)
	}
	for _, part := range message.CallParts {
		event.text = part.Arguments
		if name := part.Path[strings.LastIndex(part.Path, ".")+1:]; name != "" && m.set.fieldNamed(name).isKey {
			m.maskPiece(event, 0, len(event.text))
		} else if m.extendCall(part.Number, event); part.Ends {
			m.scanCall(m.calls[part.Number], true)
		}
	}
	if event.text = message.Tool; event.text != "" && len(message.CallParts) == 0 {
		m.extendCall(-1, event)
	}
	m.set.maskArguments(message.Recap.Tool, true)
	m.findNewSecrets(event.frame.Start)
}

// learnFromCutEvent reads an event that cannot be decoded as if it were arguments, with one layer of escapes less.
// If it stops inside a string while a credential is arriving, that string is taken for more of the credential.
func (m *Masker) learnFromCutEvent(raw string, end int) {
	var shown Set
	shown.maskArguments(strings.ReplaceAll(raw, `\"`, `"`), true)
	for _, c := range shown.secrets {
		// Its quotes may not pair up, so a value may have run on into the framing, which must stay.
		m.set.add(c.value[:strings.IndexAny(c.value+"\n", "{}[]\"\r\n")], c.certainty)
	}
	for _, call := range m.calls {
		if match := cutString.FindStringSubmatch(raw); match != nil && len(call.pieces) > 0 {
			m.mask(occurrence{start: end - len(match[1]), end: end, anywhere: true})
		}
	}
}

var cutString = regexp.MustCompile(`:\s*"((?:[^"\\\r\n]|\\.)*(?:\\|"[^"\r\n]*)?)$`)

// findNewSecrets searches again from an offset, if the set has gained a secret.
func (m *Masker) findNewSecrets(from int) {
	if m.set.changes == m.changesSeen {
		return
	}
	m.finder, m.changesSeen, m.searched = m.set.InReply(m.isError), m.set.changes, min(m.searched, max(from, m.base))
	m.found = slices.DeleteFunc(m.found, func(o occurrence) bool { return o.start >= m.searched })
	m.searchRest()
}

func (m *Masker) extendCall(number int, next piece) {
	if m.calls[number] == nil {
		m.calls[number] = &callTail{}
	}
	if call := m.calls[number]; next.text != "" {
		call.pieces, call.events = append(call.pieces, next), 0
		m.scanCall(call, false)
	}
}

func (m *Masker) endCalls() {
	for _, call := range m.calls {
		m.scanCall(call, true)
	}
}

// scanCall masks the credentials in a call's held pieces, and lets go of those that no later piece can change.
func (m *Masker) scanCall(call *callTail, isLast bool) {
	if len(call.pieces) == 0 {
		return
	}
	text, start := call.context+call.text(), len(call.context)
	isTooLong := len(text)-len(call.pieces[len(call.pieces)-1].text) > longestHeldValue
	masked, open := m.set.maskArguments(text, isLast || isTooLong)
	open = max(open, start)
	var held []piece
	for _, p := range call.pieces {
		end := start + len(p.text) - p.from
		for from := start; from < min(end, open); from++ {
			to := from
			for to < min(end, open) && masked[to] != text[to] {
				to++
			}
			if to > from {
				m.maskPiece(p, p.from+from-start, p.from+to-start)
				from = to
			}
		}
		if open < end {
			p.from += max(open-start, 0)
			held = append(held, p)
		}
		start = end
	}
	call.context, call.pieces = masked[max(0, open-callContextBytes):open], held
}
