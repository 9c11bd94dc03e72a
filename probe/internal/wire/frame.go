// Package wire knows the streaming APIs: how a body is cut into events, what
// each dialect's events mean, and how each dialect wants to be asked.
// It knows nothing of time.
package wire

import (
	"fmt"
	"strings"
)

// MaxEventBytes leaves room for events that carry whole images.
const MaxEventBytes = 16 << 20

var errEventSize = fmt.Errorf("an event is larger than the limit of %d MiB", MaxEventBytes>>20)

// Framing is the way a body is cut into events.
type Framing string

// The framings, told apart by a body's first significant byte.
const (
	SSE         Framing = "sse"
	JSONLines   Framing = "json-lines"
	JSONArray   Framing = "json-array"
	EventStream Framing = "eventstream"
)

// Shape says what sort of frame was found.
type Shape uint8

// The shapes of a frame.
const (
	Data      Shape = iota
	Comment         // an SSE comment line
	Stray           // text that belongs to no event
	Corrupt         // a binary frame that fails its checksum
	Exception       // a binary frame that its headers mark as an error
)

// A Frame is one event before its payload is understood.
type Frame struct {
	Shape      Shape
	Name       string // the SSE event name, or the binary frame's event type
	Data       string
	Start, End int // its bytes in the body

	// Unframed says that this SSE event, or an earlier one, was not followed by the blank line that should end it.
	Unframed bool
}

type splitter interface {
	// feed takes the body's bytes from offset on, and returns the size of the frame left open.
	feed(data string, offset int, emit func(Frame)) (open int)
	close(offset int, emit func(Frame))
}

// A Framer cuts a body into frames, wherever its reads were cut.
// Its work is linear in the body. The zero value is ready to use.
type Framer struct {
	framing  Framing
	splitter splitter
	offset   int
	head     string // the first bytes, while they could still be a byte-order mark
}

const byteOrderMark = "\xef\xbb\xbf"

// Framing returns "" until the first significant byte has been fed.
func (f *Framer) Framing() Framing { return f.framing }

// Feed emits each frame that data completes. After an error the Framer must not be used again.
func (f *Framer) Feed(data string, emit func(Frame)) error {
	if f.splitter == nil {
		if data = f.detectFraming(data); data == "" {
			return nil
		}
	}
	tooLarge := false
	open := f.splitter.feed(data, f.offset, func(frame Frame) {
		tooLarge = tooLarge || frame.End-frame.Start > MaxEventBytes
		if !tooLarge {
			emit(frame)
		}
	})
	f.offset += len(data)
	if tooLarge || open > MaxEventBytes {
		return errEventSize
	}
	return nil
}

// Close emits the frame that the body left open, which a browser would drop.
func (f *Framer) Close(emit func(Frame)) {
	if f.splitter != nil {
		f.splitter.close(f.offset, emit)
	}
}

// detectFraming skips what may come before the first event and picks the framing.
func (f *Framer) detectFraming(data string) string {
	data = f.head + data
	f.head = ""
	size := len(data)
	if f.offset == 0 {
		if size < len(byteOrderMark) && strings.HasPrefix(byteOrderMark, data) {
			f.head = data
			return ""
		}
		data = strings.TrimPrefix(data, byteOrderMark)
	}
	data = strings.TrimLeft(data, " \t\r\n")
	f.offset += size - len(data)
	if data == "" {
		return ""
	}
	switch data[0] {
	case 0: // the high byte of a frame's length
		f.framing, f.splitter = EventStream, &binarySplitter{}
	case '{':
		f.framing, f.splitter = JSONLines, &jsonSplitter{}
	case '[':
		f.framing, f.splitter = JSONArray, &jsonSplitter{array: true}
	default:
		f.framing, f.splitter = SSE, &sseSplitter{start: -1}
	}
	return data
}

// partial holds the start of something that one read began and a later one ends.
type partial struct{ strings.Builder }

// finish returns what is held plus tail, without a copy when nothing is held.
func (c *partial) finish(tail string) string {
	if c.Len() == 0 {
		return tail
	}
	c.WriteString(tail)
	whole := c.String()
	c.Reset()
	return whole
}
