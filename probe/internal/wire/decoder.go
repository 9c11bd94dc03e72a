package wire

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// maxJSONDepth is far deeper than any tool call nests, and far too shallow to overflow a recursive parser's stack.
const maxJSONDepth = 200

var errDepth = fmt.Errorf("an event's JSON is nested deeper than the limit of %d levels", maxJSONDepth)

var pingTypes = set(`ping keepalive keep-alive keep_alive heartbeat`)

// A Decoder turns one stream's frames into messages, and gathers its Facts.
type Decoder struct {
	Facts Facts
	// HasStreamType says that the response is declared as JSON lines, so that a single line is a stream too.
	HasStreamType bool

	named          *Dialect // the dialect that the caller named; nil if it is to be detected
	dialect        *Dialect
	choices        choices
	template       eventTemplate
	dialectIsFinal bool // the dialect was named, or has produced text

	search            *fieldSearch // nil if text is read only by a dialect
	events            int          // those that the search has been shown
	answer, reasoning channelText
	findsIncrements   bool // cumulative text is cut down to what is new
	isIncremental     bool // the dialect's text may be cumulative, and has shown that it is not
	isRedacted        bool
	mustReread        bool

	hadEvent    bool            // a dialect has decoded one
	hadText     bool            // an event has had text
	running     Reported[int]   // visible tokens up to the last output event, if the stream counts as it goes
	namedCalls  map[string]bool // by index, id and name, since some servers repeat the name in every event
	callNumbers map[callKey]int
	calls       []callState // by their numbers
	// missedCallStart says that arguments came before any call began, as in a log that starts in mid-reply.
	missedCallStart bool

	freshInput Reported[int] // Anthropic's three input counts arrive apart
	cacheWrite Reported[int]
}

// NewDecoder reads the given dialect or, for nil, the one that the events show.
func NewDecoder(dialect *Dialect) *Decoder {
	d := &Decoder{named: dialect, dialect: dialect, dialectIsFinal: dialect != nil, running: Reported[int]{Known: true}}
	if dialect != nil {
		d.Facts.Dialect = dialect.Name
	}
	return d
}

// Decode overwrites m with what the frame says. It fails only for JSON that is nested too deeply.
func (d *Decoder) Decode(frame Frame, framing Framing, m *Decoded) error {
	isUnnamedData := frame.Shape == Data && frame.Name == ""
	if isUnnamedData && d.template.match(frame.Data, m) {
		d.noteOutput(m)
		return nil
	}
	*m, frame = Decoded{Kind: Unknown, NoChoices: true}, gluedError(unwrap(frame))
	if TooDeep(frame.Data) {
		return errDepth
	}
	switch data := strings.TrimSpace(frame.Data); {
	case frame.Shape == Comment:
		m.Kind, m.Detail = Remark, data
	case frame.Shape == Corrupt:
		m.Kind, m.Detail = Malformed, "damaged binary frame"
	case frame.Shape == Exception:
		d.fail(m, frame.Name+": "+errorText(data))
	case frame.Shape == Stray:
		m.Detail = data
	case data == DoneSentinel:
		m.Kind, m.Detail, d.Facts.Terminated = Done, data, true
	case frame.Name == "error":
		d.fail(m, errorText(data))
	case data == "", frame.Name == "ping":
		m.Kind = Ping
	case !gjson.Valid(data):
		m.Kind, m.Detail = Malformed, data
	default:
		d.template.forget()
		d.decodeJSON(frame.Name, gjson.Parse(data), framing, m)
		if isUnnamedData && d.dialect == &openAIChat && m.HasText() {
			d.template.learn(d, frame.Data, m)
		}
	}
	return nil
}

func (d *Decoder) decodeJSON(name string, event gjson.Result, framing Framing, m *Decoded) {
	if d.search != nil {
		d.chooseFields(name, event)
	}
	if d.Facts.Fields != (TextFields{}) {
		d.decodeFields(name, event, m)
	} else if event.IsObject() {
		d.decodeInDialect(name, event, framing, m)
	}
	d.takeInvocationMetrics(event, m)
	switch {
	case m.HasText():
		d.noteOutput(m)
	case m.Kind == Error:
	case m.MarksReasoning:
		m.Kind = Reasoning
	case m.MarksTool:
		m.Kind = Tool
	case m.Kind == Unknown && isError(event):
		d.fail(m, errorText(event.Raw))
	case m.Kind == Unknown && pingTypes[event.Get("type").Str]:
		m.Kind, m.NoChoices = Ping, true
	case m.Kind == Unknown:
		m.Detail = event.Raw
	}
	if m.running.Known {
		d.Facts.StaleUsage = false
	}
}

func (d *Decoder) decodeInDialect(name string, event gjson.Result, framing Framing, m *Decoded) {
	if !d.dialectIsFinal {
		if found := detect(name, event); found != nil && (d.dialect == nil || d.dialect.extends != found) {
			d.dialect, d.Facts.Dialect = found, found.Name
		}
	}
	if d.dialect == nil {
		return
	}
	m.NoChoices = false
	d.dialect.decode(d, name, event, m)
	if m.isCopy {
		m.Recap, m.Answer, m.Reasoning = Recap{Answer: m.Answer}, "", ""
		m.MarksReasoning, m.ServerTool = false, ServerTool{}
	}
	isOnlyEvent := !d.hadEvent && m.HasText() && (d.Facts.Finish != "" || d.Facts.Terminated)
	if isOnlyEvent && d.dialect.repliesAsEvent && framing == JSONLines && !d.HasStreamType {
		d.Facts.Whole = true
	}
	d.hadEvent = true
	d.choices.endEvent(m.HasText())
}

// startWholeReply comes first in decoding an event that has the form of an ordinary reply. If output has been streamed
// before it, the event is a copy, and no chunk.
func (d *Decoder) startWholeReply(m *Decoded) {
	m.isCopy = !d.Facts.Whole && (d.hadText || d.Facts.ToolCalls > 0)
	m.repeatsCalls = m.isCopy && (d.Facts.ToolCalls > 0 || d.missedCallStart)
	d.Facts.Whole = !m.isCopy
}

// noteOutput sets the kind and the token count of a message that has text, and notes that the stream has had some.
func (d *Decoder) noteOutput(m *Decoded) {
	switch {
	case m.Answer != "":
		m.Kind = Answer
	case m.Tool != "":
		m.Kind = Tool
	default:
		m.Kind = Reasoning
	}
	// The rise in running usage is this event's count only if the previous output event had usage too.
	if m.Tokens == 0 && m.running.Known && d.running.Known {
		m.Tokens = m.running.Value - d.running.Value
	}
	if m.Tokens < 0 || m.Tokens > len(m.Answer)+len(m.Reasoning)+len(m.Tool) {
		m.Tokens = 0 // a token is at least a byte, so this count covers something else
	}
	d.running, d.hadText, d.dialectIsFinal = m.running, true, true
	d.Facts.StaleUsage = d.Facts.Output.Known
}

// takeOutput notes the server's count of output tokens, and reports whether field had one.
func (d *Decoder) takeOutput(m *Decoded, field gjson.Result) bool {
	hasOwnCount := m.isCopy && d.Facts.Output.Known && !d.Facts.StaleUsage // A copy's may be a placeholder.
	if hasOwnCount || !d.Facts.Output.take(field, 1) {
		return false
	}
	m.running = d.Facts.Output
	if m.Kind == Unknown || m.Kind == Meta {
		m.Kind = Usage
	}
	return true
}

// takeUnstreamed reads OpenAI's details of the output count. It must follow takeOutput.
func (d *Decoder) takeUnstreamed(m *Decoded, details gjson.Result) {
	var unstreamed Reported[int]
	for _, name := range []string{"rejected_prediction_tokens", "audio_tokens", "image_tokens", "video_tokens"} {
		unstreamed.add(details.Get(name))
	}
	d.setUnstreamed(m, unstreamed)
}

// setUnstreamed notes the output tokens that come as no text, such as an image's. It takes them out of the running
// count, from which each event's own count is worked out.
func (d *Decoder) setUnstreamed(m *Decoded, unstreamed Reported[int]) {
	if unstreamed.Known {
		d.Facts.Unstreamed = unstreamed
	}
	m.running.Value -= d.Facts.Unstreamed.Value
}

func (d *Decoder) noteModel(name string) {
	if d.Facts.Model == "" {
		d.Facts.Model = name
	}
}

// noteResponseID keeps the first id that the server gives its reply. Redaction keeps an id by the same test.
func (d *Decoder) noteResponseID(id string) {
	if d.Facts.ResponseID == "" && IsProtocolWord(id) {
		d.Facts.ResponseID = id
	}
}

func (d *Decoder) fail(m *Decoded, text string) {
	m.Kind, m.Detail = Error, cmp.Or(text, "an error with no message")
	d.Facts.Error = cmp.Or(d.Facts.Error, m.Detail)
}

func isError(event gjson.Result) bool {
	field := event.Get("error")
	says := func(kind string) bool { return event.Get(kind).Str == "error" }
	return field.IsObject() || field.Str != "" || says("type") || says("object") || says("event")
}

var errorFields = []string{
	"error.message", "0.error.message", "error", "errorText", "message", "Message", "detail.0.msg", "detail",
}

// errorText picks the message out of an error body, whichever vendor shaped it.
func errorText(body string) string {
	if !TooDeep(body) && gjson.Valid(body) {
		for _, path := range errorFields {
			if text := gjson.Get(body, path).Str; text != "" {
				return text
			}
		}
	}
	return strings.TrimSpace(body)
}

// TooDeep reports whether JSON nests past maxJSONDepth. It must run before any recursive parser.
func TooDeep(data string) bool {
	if len(data) <= maxJSONDepth || strings.Count(data, "{")+strings.Count(data, "[") <= maxJSONDepth {
		return false
	}
	depth, inString := 0, false
	for i := 0; i < len(data) && depth <= maxJSONDepth; i++ {
		switch c := data[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > maxJSONDepth
}
