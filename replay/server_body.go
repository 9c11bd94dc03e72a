package replay

import (
	"cmp"
	"net/http"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/textfile"
)

const sseContentType = "text/event-stream"

// bodyEncoding returns the content type with which a trace is served, and a function that gives each read's bytes.
func bodyEncoding(trace probe.Trace) (contentType string, encode func(probe.Read) string) {
	var recorded string
	if trace.Response != nil {
		recorded = trace.Response.Headers["content-type"]
	}
	switch {
	case trace.Header.Unit == probe.UnitBytes || isErrorResponse(trace.Response):
		return cmp.Or(recorded, guessContentType(trace.Reads)), func(read probe.Read) string { return read.Data }
	case strings.Contains(recorded, "ndjson") || strings.Contains(recorded, "jsonl"):
		return recorded, encodeJSONLine
	}
	return sseContentType, encodeSSE
}

// isErrorResponse reports whether the body is an error page, which has no framing whatever the stream's unit.
func isErrorResponse(response *probe.Response) bool {
	return response != nil && response.Status >= http.StatusMultipleChoices
}

// guessContentType goes by the body's first byte that is not a space.
func guessContentType(reads []probe.Read) string {
	for _, read := range reads {
		switch data := strings.TrimSpace(read.Data); {
		case data == "":
			continue
		case data[0] == '{':
			return "application/x-ndjson"
		case data[0] == '[':
			return "application/json"
		case data[0] == 0: // An AWS frame starts with its length, whose highest byte is zero.
			return "application/vnd.amazon.eventstream"
		}
		break
	}
	return sseContentType
}

func encodeJSONLine(message probe.Read) string { return joinLines(message.Data, " ") + "\n" }

func encodeSSE(message probe.Read) string {
	event := "data: " + joinLines(message.Data, "\ndata: ") + "\n\n"
	if message.Item != nil && message.Item.Name != "" {
		return "event: " + joinLines(message.Item.Name, " ") + "\n" + event
	}
	return event
}

// joinLines puts a separator in place of each line end inside a text.
func joinLines(text, separator string) string {
	var lines []string
	for _, line := range textfile.Lines(text) {
		lines = append(lines, line)
	}
	return strings.Join(lines, separator)
}
