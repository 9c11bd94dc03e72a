package curl

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// A transcript is what a Reader has reported, with the body's bytes as they are.
type transcript struct {
	strings.Builder
	input   string
	misread bool // a part of the body did not come from the read whose time it has
	size    int  // of each read
}

func (s *transcript) Respond(r probe.Response) { _, _ = fmt.Fprint(s, r.Status, r.Headers) }
func (s *transcript) Fail(e probe.End)         { s.WriteString("[" + e.Detail + "]") }

// Read takes a read's time for the offset at which it starts in the input.
func (s *transcript) Read(r probe.Read) {
	s.WriteString(r.Data)
	s.misread = s.misread || s.size == 1 && r.Data != s.input[r.At:r.At+1]
}

func transcribe(input string, size int) *transcript {
	s := &transcript{input: input, size: size}
	reader := NewReader(s)
	for at := 0; at < len(input); at += size {
		_ = reader.Feed(probe.Read{At: time.Duration(at), Data: input[at:min(at+size, len(input))]})
	}
	_ = reader.Close()
	return s
}

func TestWhatIsNotCurlsPassesUnchanged(t *testing.T) {
	for _, body := range []string{
		"* one\n* two\n> three\n< four\n", "data: a\r\rdata: b\r\r", "<html>\n<b>x</b>", "\x00\x00\r\n* \xff}",
		"\n\n" + strings.Repeat("=", 78) + "\r\n" + strings.Repeat("#", 78) + "\r\n", "> data: {}\n>\n> data: {}\n",
	} {
		if got := transcribe(body, 3).String(); got != body {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestAnOpenLineIsPassedOnAtOnce(t *testing.T) {
	const body = "[{\n  \"text\": \"a\"\n}"
	s := &transcript{input: body}
	if err := NewReader(s).Feed(probe.Read{Data: body}); err != nil || s.String() != body {
		t.Errorf("%q, %v", s.String(), err)
	}
}

func FuzzCutsChangeNothing(f *testing.F) {
	const meter = "\r100    118   0    103 100     15     71     10   00:01   00:01             83"
	const verbose = "*   Trying h...\n> GET / HTTP/2\r\n> \r\n< HTTP/2 200\r\n< a: b\r\n< \r\n{ [5 bytes data]\n"
	f.Add(verbose + `data: {"a":"b` + meter + "\n* Connection #0 to host h left intact\n" +
		`"}` + "\ndata: [DONE]curl: (18) x\n")
	f.Add("HTTP/1.1 502 x\r\nContent-Length: 9\r\n\r\n{}HTTP/2 200\n\n" +
		fmt.Sprintf("a %-78s\r b\r%-79s c", "#=#=#", "#=#=#"))
	f.Add("10:41:56.003093 > GET / HTTP/2\r\n{} 10:41:56.003093 * x\n{}  % Total  % Received x\n{}> GET / HTTP/2\n")
	f.Fuzz(func(t *testing.T, input string) {
		want := transcribe(input, max(1, len(input))).String()
		for _, size := range []int{1, 2, 7} {
			if got := transcribe(input, size); got.String() != want || got.misread {
				t.Fatalf("in reads of %d: %q, not %q; a wrong time: %t", size, got.String(), want, got.misread)
			}
		}
	})
}
