package wire

import (
	"encoding/binary"
	"hash/crc32"
	"strings"

	"github.com/aws/smithy-go/eventstream"
)

const (
	preludeBytes = 12 // total length, header length, and a checksum of those two
	minimalFrame = preludeBytes + 4
)

// binarySplitter reads AWS's event stream encoding, which Bedrock uses.
type binarySplitter struct {
	open      partial
	size      int  // the open frame's length, once its prelude has come
	outOfSync bool // a prelude was damaged, so no later frame can be found
}

func (s *binarySplitter) feed(data string, offset int, emit func(Frame)) int {
	for data != "" && !s.outOfSync {
		want := max(s.size, preludeBytes)
		n := min(want-s.open.Len(), len(data))
		s.open.WriteString(data[:n])
		data, offset = data[n:], offset+n
		switch {
		case s.open.Len() < want:
		case s.size > 0:
			s.close(offset, emit)
		default:
			if s.size = frameSize([]byte(s.open.String())); s.size == 0 {
				s.outOfSync = true
				s.close(offset, emit)
			}
		}
	}
	return s.size
}

// frameSize returns the length that a prelude announces, or 0 if it is damaged.
func frameSize(prelude []byte) int {
	size := int(binary.BigEndian.Uint32(prelude))
	headers := int(binary.BigEndian.Uint32(prelude[4:]))
	if crc32.ChecksumIEEE(prelude[:8]) != binary.BigEndian.Uint32(prelude[8:]) || size < minimalFrame+headers {
		return 0
	}
	return size
}

func (s *binarySplitter) close(offset int, emit func(Frame)) {
	raw := s.open.finish("")
	if raw == "" {
		return
	}
	frame := Frame{Shape: Corrupt}
	if len(raw) == s.size {
		frame = decodeBinary(raw)
	}
	frame.Start, frame.End, s.size = offset-len(raw), offset, 0
	emit(frame)
}

func decodeBinary(raw string) Frame {
	message, err := eventstream.NewDecoder().Decode(strings.NewReader(raw), nil)
	if err != nil {
		return Frame{Shape: Corrupt}
	}
	header := func(name string) string {
		if value := message.Headers.Get(name); value != nil {
			return value.String()
		}
		return ""
	}
	switch header(":message-type") {
	case "exception":
		return Frame{Shape: Exception, Name: header(":exception-type"), Data: string(message.Payload)}
	case "error":
		return Frame{Shape: Exception, Name: header(":error-code"), Data: header(":error-message")}
	}
	return Frame{Name: header(":event-type"), Data: string(message.Payload)}
}

func encodeBinary(frame Frame) string {
	message := eventstream.Message{Payload: []byte(frame.Data)}
	kind := "event"
	if frame.Shape == Exception {
		kind = "exception"
	}
	message.Headers.Set(":message-type", eventstream.StringValue(kind))
	message.Headers.Set(":"+kind+"-type", eventstream.StringValue(frame.Name))
	var out strings.Builder
	_ = eventstream.NewEncoder().Encode(&out, message) // a Builder takes every write
	return out.String()
}
