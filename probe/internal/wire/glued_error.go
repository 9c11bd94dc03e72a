package wire

import (
	"strings"

	"github.com/tidwall/gjson"
)

// gluedError returns the error that a gateway has written after half an event, or else the frame as it is.
func gluedError(frame Frame) Frame {
	const maxObjects = 32 // in one error
	data := frame.Data
	isText := frame.Shape == Data || frame.Shape == Stray
	if !isText || frame.Name != "error" && !strings.Contains(data, "error") || !TooDeep(data) && gjson.Valid(data) {
		return frame
	}
	start := len(data)
	for range maxObjects {
		if start = strings.LastIndexByte(data[:start], '{'); start <= 0 {
			break
		}
		half, object := strings.TrimRight(data[:start], " "), data[start:]
		isNamed := frame.Name == "error" || strings.HasSuffix(half, "event: error\n")
		isMember := strings.HasSuffix(half, `":`) // The event was merely cut after one of its own objects.
		if !isMember && !TooDeep(object) && gjson.Valid(object) && (isNamed || isError(gjson.Parse(object))) {
			frame.Shape, frame.Name, frame.Data = Data, "error", object
			break
		}
	}
	return frame
}
