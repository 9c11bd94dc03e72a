package capture

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/replay/internal/printed"
)

// An entry is one line of a log, or the several lines that one indented object takes.
type entry struct {
	line   int // in the file, from 1
	time   timestamp
	name   string // of an SSE event or of a header
	text   string
	prefix string // what stands before the event on its line, or else the column or the field that has its time
	kind   entryKind
	tag    replyTag // from the record that it is, or is in

	isWhole      bool // Its text is one valid JSON object.
	isKnown      bool // It is surely a stream's: a dialect recognises it, or it has the field that the user named.
	isAlone      bool // It is a field of SSE, with no more than a time in front.
	isGlued      bool // It follows another message on its line, and so shares that one's time.
	hasNamedTime bool // prefix comes from the field that the user named.
	hasOwnTime   bool // prefix comes from a field of an object in no known dialect.
	isPrinted    bool // The file has it as Python or Node prints an object.
	isAbridged   bool // Node has left out a part of it.
	isPart       bool // The file has only a part of the event, such as its choice.
	isBareDelta  bool // It may be such a part.
	isWrapped    bool // It was a field of another program's record.
	isRepeat     bool // The log is likely to have it once more, from nearer the model.
	mayBeWhole   bool // A whole message of a conversation is printed in the same way as this part.
}

type entryKind uint8

const (
	blank      entryKind = iota // nothing, or only a time
	prose                       // anything that is not understood
	statusLine                  // HTTP/1.1 200 OK
	headerLine                  // an HTTP header, or SSE's id: or retry:
	eventName                   // SSE's event:
	comment                     // an SSE comment
	sseData                     // SSE's data:, or a row of a browser's EventStream tab
	bareJSON                    // an object with no data: in front
	rawBytes                    // a Python literal that holds a whole read, with its line ends
	omission                    // dots or a note in place of lines that were cut out
	plainChunk                  // a chunk's text, or only its time, with no JSON around it
)

func (e *entry) hasTime() bool { return e.time.exists() }

func (e *entry) head() string { return e.text[:min(len(e.text), maxPrefixBytes)] }

func (e *entry) findTime() {
	switch head := e.head(); {
	case e.isGlued && !e.hasNamedTime:
	case e.prefix != "":
		e.time = findFinestTimestamp(e.prefix)
	case e.kind == blank:
		e.time = findTimestamp(head)
	case e.kind == prose:
		e.time = findTimeInProse(head)
	}
}

// isSure reports whether the entry belongs to a stream wherever it stands. Any other may be just a line of a log.
func (e *entry) isSure() bool {
	return e.isKnown || e.isAlone || e.kind == statusLine || e.kind == headerLine && e.name != ""
}

// isSkipped reports whether the line is one to tell the user of.
func (e *entry) isSkipped() bool {
	return e.kind == prose && !strings.HasPrefix(strings.TrimSpace(e.text), "```")
}

// hasMessage reports whether the entry's text is a message of the stream or, for rawBytes, may hold some.
func (e *entry) hasMessage() bool {
	return e.kind == sseData || e.kind == bareJSON || e.kind == rawBytes || e.kind == plainChunk
}

// isEvent reports whether the entry becomes an event of the stream, as a comment does too.
func (e *entry) isEvent() bool { return e.kind == comment || e.hasMessage() }

func (e *entry) startsObject() bool { return strings.HasPrefix(e.text, "{") }

// startsValue reports whether the text is, or starts with, an object in JSON or in a printed form.
func (e *entry) startsValue() bool {
	return e.kind == bareJSON || e.kind == sseData && (e.startsObject() || printed.StartsCall(e.text))
}

// isDecoded reports whether the message has been through an SDK, which hides how the body was framed and how it ended.
func (e *entry) isDecoded() bool { return e.isPrinted || e.isPart }

// doneEvent is probe.DoneMessage as a read of raw bytes has it.
const doneEvent = "data: " + probe.DoneMessage + "\n\n"

func (e *entry) isDone() bool { return e.text == probe.DoneMessage || e.text == doneEvent }

// isOpener reports whether the message is one that only ever comes first in a stream.
func (e *entry) isOpener() bool {
	first, _ := probe.MessageBounds(e.text)
	return first && e.kind != rawBytes
}

// isTerminator reports whether the message ends a stream.
func (e *entry) isTerminator() bool {
	if e.kind == rawBytes {
		return strings.HasSuffix(e.text, doneEvent)
	}
	_, last := probe.MessageBounds(e.text)
	return last || e.isDone()
}

// get returns a field of the entry's message. Raw bytes have fields only if they hold whole events, and give the
// fields of the first.
func (e *entry) get(path string) gjson.Result {
	if e.kind != rawBytes {
		return gjson.Get(e.text, path)
	}
	if text, ok := strings.CutPrefix(e.text, "data: "); ok && strings.HasSuffix(text, "\n\n") {
		return gjson.Get(text, path)
	}
	return gjson.Result{}
}

// itemID returns the id of the output item that a message of the Responses API belongs to.
func (e *entry) itemID() string { return cmp.Or(e.get("item_id").Str, e.get("item.id").Str) }

func (e *entry) isDelta() bool { return e.hasMessage() && e.get("delta").Exists() }

func (e *entry) isError() bool {
	return e.name == "error" || e.get("error").Exists() || e.get("type").Str == "error"
}

func (e *entry) hasRole() bool { return e.get("choices.0.delta.role").Str != "" }

func (e *entry) hasFinishReason() bool {
	return strings.Contains(e.text, `"finish`) && // This only saves time.
		(e.get("choices.0.finish_reason").Str != "" || e.get("candidates.0.finishReason").Str != "")
}

// hasOutput reports whether the message has text or a tool call, in those dialects whose messages carry an id.
func (e *entry) hasOutput() bool {
	found := e.get("choices.0.text").Str != "" || e.get("delta").Str != "" || e.get("candidates.0.content").Exists()
	e.get("choices.0.delta").ForEach(func(name, value gjson.Result) bool {
		isFilled := value.Str != "" || value.Type == gjson.JSON && len(value.Raw) > len("[]")
		found = found || name.Str != "role" && isFilled
		return !found
	})
	return found
}
