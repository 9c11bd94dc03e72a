package wire

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func frames(pieces ...string) (found []Frame, err error) {
	var framer Framer
	keep := func(frame Frame) { found = append(found, frame) }
	for _, piece := range pieces {
		if err := framer.Feed(piece, keep); err != nil {
			return found, err
		}
	}
	framer.Close(keep)
	return found, nil
}

func describe(found []Frame) (lines []string) {
	for _, frame := range found {
		lines = append(lines, fmt.Sprintf("%c %s|%s", "dcsxe"[frame.Shape], frame.Name, frame.Data))
	}
	return lines
}

const cutJSONLines = `{"a":"x
{"b":{
{"c":1}
oops
`

var (
	binaryFrame    = encodeBinary(Frame{Name: "messageStop", Data: `{"a":1}`})
	damagedFrame   = strings.Replace(binaryFrame, `"a"`, `"b"`, 1)
	exceptionFrame = encodeBinary(Frame{Shape: Exception, Name: "throttled", Data: "{}"})
)

// In want, d is data, c a comment, s stray text, x a corrupt frame and e an exception.
var framingCases = map[string]struct {
	body string
	want []string
}{
	"LF":                   {"data: a\n\ndata: b\n\n", []string{"d |a", "d |b"}},
	"CRLF":                 {"event: e\r\ndata: é\r\n\r\ndata: b\r\n\r\n", []string{"d e|é", "d |b"}},
	"lone CR":              {"data: a\r\rdata: b\r\r", []string{"d |a", "d |b"}},
	"byte-order mark":      {"\ufeffdata: a\n\n\ufeffdata: b\n\n", []string{"d |a", "s |\ufeffdata: b"}},
	"one space only":       {"data:a\n\ndata:  b\n\n", []string{"d |a", "d | b"}},
	"several data lines":   {"data: a\ndata\ndata: b\n\n", []string{"d |a\n\nb"}},
	"comment in an event":  {"data: a\n: hi\n\n", []string{"c |hi", "d |a"}},
	"name without data":    {"event: e\n\nid: 1\nretry: 5\ndata: a\n\n", []string{"d |a"}},
	"names have a case":    {"Data: a\n\n", []string{"s |Data: a"}},
	"unclosed last event":  {"data: a\n\ndata: b", []string{"d |a", "d |b"}},
	"bare JSON among SSE":  {"data: a\n\n{\"error\":1}\n", []string{"d |a", `d |{"error":1}`}},
	"error field, JSON":    {"error: {\"code\":500}\n\n", []string{`d error|{"code":500}`}},
	"error field, text":    {"data: a\n\nerror: no\n", []string{"d |a", "s |error: no"}},
	"JSON lines":           {"{\"a\":\"}\\\"\"}\r\n{\"b\":{}}", []string{`d |{"a":"}\""}`, `d |{"b":{}}`}},
	"cut JSON lines":       {cutJSONLines, []string{`d |{"a":"x`, `d |{"b":{`, `d |{"c":1}`, "s |oops"}},
	"JSON array":           {"[{\n \"a\": [1]\n}\n,\r\n{}]", []string{"d |{\n \"a\": [1]\n}", "d |{}"}},
	"binary":               {binaryFrame + binaryFrame, []string{`d messageStop|{"a":1}`, `d messageStop|{"a":1}`}},
	"binary, bad checksum": {damagedFrame + binaryFrame, []string{"x |", `d messageStop|{"a":1}`}},
	"binary, cut":          {binaryFrame + binaryFrame[:20], []string{`d messageStop|{"a":1}`, "x |"}},
	"binary exception":     {exceptionFrame, []string{"e throttled|{}"}},
}

func TestFramingWhereverTheReadsAreCut(t *testing.T) {
	for name, c := range framingCases {
		t.Run(name, func(t *testing.T) {
			whole, err := frames(c.body)
			if got := describe(whole); err != nil || !reflect.DeepEqual(got, c.want) {
				t.Fatalf("got %q, %v; want %q", got, err, c.want)
			}
			var bytes []string
			for cut := range len(c.body) {
				bytes = append(bytes, c.body[cut:cut+1])
				if got, _ := frames(c.body[:cut], c.body[cut:]); !reflect.DeepEqual(got, whole) {
					t.Fatalf("cut at %d: %+v, want %+v", cut, got, whole)
				}
			}
			if got, _ := frames(bytes...); !reflect.DeepEqual(got, whole) {
				t.Errorf("a byte at a time: %+v, want %+v", got, whole)
			}
		})
	}
}

func TestEventSizeLimit(t *testing.T) {
	large := strings.Repeat("x", MaxEventBytes/2+1)
	for name, pieces := range map[string][]string{
		"open line":       {"data: ", large, large},
		"many data lines": {"data: " + large + "\n", "data: " + large + "\n"},
		"in one read":     {"data: " + large + large + "\n\n"},
		"JSON":            {`{"a":"`, large, large},
	} {
		if found, err := frames(pieces...); !errors.Is(err, errEventSize) || len(found) > 0 {
			t.Errorf("%s: %d frames, %v", name, len(found), err)
		}
	}
	if found, err := frames("data: ", large, "\n\n"); err != nil || len(found) != 1 {
		t.Errorf("an event under the limit: %d frames, %v", len(found), err)
	}
}

func TestTooDeep(t *testing.T) {
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for text, want := range map[string]bool{
		nested(maxJSONDepth): false, nested(maxJSONDepth + 1): true,
		`"\"` + nested(999) + `"`: false, strings.Repeat("[]", 999): false,
	} {
		if TooDeep(text) != want {
			t.Errorf("TooDeep(%.20q…) is not %v", text, want)
		}
	}
}

func FuzzFramer(f *testing.F) {
	for _, c := range framingCases {
		f.Add(c.body, uint(len(c.body)/2))
	}
	f.Fuzz(func(t *testing.T, body string, cut uint) {
		cut %= uint(len(body) + 1)
		whole, _ := frames(body)
		if parts, _ := frames(body[:cut], body[cut:]); !reflect.DeepEqual(parts, whole) {
			t.Fatalf("cut at %d: %+v, whole: %+v", cut, parts, whole)
		}
		for _, frame := range whole {
			if frame.Start < 0 || frame.Start > frame.End || frame.End > len(body) {
				t.Fatalf("%+v lies outside the body", frame)
			}
		}
	})
}

// BenchmarkEventByTheByte shows that the cost of a byte does not grow with the event.
func BenchmarkEventByTheByte(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			pieces := strings.Split("data: "+strings.Repeat("x", size)+"\n\n", "")
			b.SetBytes(int64(size))
			for b.Loop() {
				if found, err := frames(pieces...); len(found) != 1 {
					b.Fatal(err)
				}
			}
		})
	}
}
