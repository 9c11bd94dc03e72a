// Package prefix finds the requests that continue an earlier one and yet differ from it near the start, so that a
// prompt cache cannot serve them. It matches fingerprints, and needs the bodies only to quote a difference.
package prefix

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"tokbeat/probe/internal/wire"
	"tokbeat/probe/requestpart"
)

const (
	// maxParts bounds a fingerprint's memory. A request with more has none.
	maxParts = 4096
	// turnsBack is how many of the model's latest turns in a request may be the reply that the request continues.
	turnsBack = 4
	// openingBytes is how much of a text is compared to tell whether only a clock or an id in it has changed.
	openingBytes = 400
)

// A Reply is what a server answered, as far as a later request may repeat it.
type Reply struct {
	ID, Text                        string
	CallID, CallName, CallArguments string // of its first tool call
}

// A Fingerprint is the hashes and sizes of a request's parts and of its reply. It holds none of their text.
type Fingerprint struct {
	system, tools, conversation []part
	systemOpening, firstOpening opening

	model                      uint64
	response, previousResponse uint64 // hashes of ids, or 0
	// end is the request as a later one would carry it on, with the server's reply.
	end cut
	// cuts are the places in the conversation at which an earlier request may have ended, the last first.
	cuts []cut
}

type part struct {
	hash, size uint32
	number     uint16 // of its message
	isByModel  bool
}

func (p part) equals(other part) bool { return p.hash == other.hash }

// An opening is the hashes of a text's first words, with and without those that have a digit in them.
type opening struct{ exact, wording uint64 }

// A cut describes a request up to some part of its conversation, and what the model said there.
type cut struct {
	parts        int    // of the conversation
	whole        uint64 // the system prompt, the tools and those parts
	conversation uint64 // those parts alone
	lastTwo      uint64 // the last two of them
	reply        [3]quote
}

// A quote is one way to recognise a reply: by its text, its call, or that call's id. It is zero if there is none.
type quote struct {
	hash   uint64
	weight int
}

// New returns nil if the body has no conversation. The model is used if the body names none.
func New(body, model string, reply Reply) *Fingerprint {
	return readPrompt(body).fingerprint(model, reply)
}

func (p prompt) fingerprint(model string, reply Reply) *Fingerprint {
	if len(p.conversation) == 0 || len(p.system)+len(p.tools)+len(p.conversation) > maxParts {
		return nil
	}
	f := &Fingerprint{
		system: partsOf(p.system), tools: partsOf(p.tools), conversation: partsOf(p.conversation),
		firstOpening: openingOf(p.conversation), systemOpening: openingOf(p.system),
		model: hashOf(cmp.Or(p.model, model)), response: hashOf(reply.ID), previousResponse: hashOf(p.previousResponse),
	}
	f.end = f.cutAt(len(f.conversation), reply)
	for i := len(f.conversation) - 1; i > 0 && len(f.cuts) <= turnsBack; i-- {
		if startsTurn(f.conversation, i) {
			f.cuts = append(f.cuts, f.cutAt(i, replyAt(p.conversation[i:])))
		} else if i == len(f.conversation)-1 { // The app may have added a message and left out the reply.
			f.cuts = append(f.cuts, f.cutAt(i, Reply{}))
		}
	}
	return f
}

// startsTurn reports whether a part is the first of a reply by the model.
func startsTurn(parts []part, i int) bool {
	return parts[i].isByModel && (i == 0 || !parts[i-1].isByModel)
}

func hashOf(text string) uint64 {
	if text == "" {
		return 0
	}
	return xxhash.Sum64String(text)
}

// chain adds a value to a hash, with the step of FNV-1a.
func chain(hash, value uint64) uint64 { return (hash ^ value) * 0x100000001b3 }

func hashOfParts(hash uint64, parts []part) uint64 {
	for _, p := range parts {
		hash = chain(hash, uint64(p.hash))
	}
	return hash
}

func partsOf(contents []content) []part {
	parts := make([]part, len(contents))
	for i, c := range contents {
		hash := hashOf(c.text)
		if c.isByModel() {
			hash = ^hash
		}
		parts[i] = part{uint32(hash), uint32(len(c.text)), uint16(c.Number), c.isByModel()}
	}
	return parts
}

func openingOf(contents []content) (o opening) {
	if len(contents) == 0 {
		return o
	}
	text := contents[0].text
	text = text[:min(len(text), openingBytes)]
	// Only half of the wording is hashed, since a clock of another length moves the end of what is read.
	hasDigit := func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }
	wording := strings.Join(slices.DeleteFunc(strings.Fields(text), hasDigit), " ")
	return opening{exact: hashOf(text), wording: hashOf(wording[:min(len(wording), openingBytes/2)])}
}

func (f *Fingerprint) cutAt(parts int, reply Reply) cut {
	c := cut{parts: parts, conversation: hashOfParts(f.model, f.conversation[:parts])}
	c.whole = hashOfParts(hashOfParts(^c.conversation, f.system), f.tools)
	c.lastTwo = hashOfParts(^f.model, f.conversation[max(0, parts-2):parts])

	// An app may strip the reasoning from a reply, and write the arguments of a call in its own way.
	text, call := reply.Text, reply.CallArguments
	if _, answer, hasReasoning := strings.Cut(text, "</think>"); hasReasoning {
		text = answer
	}
	if !wire.TooDeep(call) && gjson.Valid(call) {
		call = string(appendJSON(nil, gjson.Parse(call), false))
	}
	for i, said := range []string{strings.TrimSpace(text), reply.CallName + call, reply.CallID} {
		if said != "" {
			c.reply[i] = quote{chain(f.model, hashOf(said)), weightOf(len(said))}
		}
	}
	if len(reply.CallID) >= shortestUniqueID {
		c.reply[2].weight = enoughWeight
	}
	return c
}

// replyAt reads the model's turn that some parts begin with.
func replyAt(contents []content) (reply Reply) {
	var text strings.Builder
	for _, c := range contents {
		if !c.isByModel() {
			break
		}
		if c.Kind != requestpart.ToolCall {
			text.WriteString(c.Text)
		} else if reply.CallName == "" {
			reply.CallID, reply.CallName = c.CallID, c.Name
			reply.CallArguments = memberOf(c.Part, "arguments", "input", "args").String()
		}
	}
	reply.Text = text.String()
	return reply
}
