package probe

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"tokbeat/probe/internal/seeded"
	"tokbeat/probe/units"
)

func oneOf[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

// drawReply makes a stream of any mixture of events, at any pace, with any usage.
func drawReply(t *rapid.T) *reply {
	r, at := newReply(), rapid.Float64Range(0, 3000).Draw(t, "wait")
	for range rapid.IntRange(0, 60).Draw(t, "events") {
		at += oneOf[float64](t, "gap", 0, 0, 0.013, 5, 20, 21.7, 900)
		text := oneOf(t, "text", `""`, `" a"`, `" two words"`, `"漢字 🙂"`, `"\n"`)
		r.delta(at, oneOf(t, "field", `"content":`, `"content":`, `"reasoning":`, `"role":`)+text)
	}
	if rapid.Bool().Draw(t, "has usage") {
		r.usage(rapid.IntRange(0, 300).Draw(t, "N"), reasoningTokens(oneOf(t, "R", 0, 0, 5, 200)))
	}
	return r
}

func encode(t rapid.TB, r *Report) string {
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatalf("a figure is not a number: %v", err)
	}
	return string(text)
}

// hasNegative looks at numbers alone, since a server's text may look like one.
func hasNegative(value gjson.Result) bool {
	found := value.Num < 0
	if value.Type == gjson.JSON {
		value.ForEach(func(_, member gjson.Result) bool {
			found = hasNegative(member)
			return !found
		})
	}
	return found
}

func TestFiguresHoldTogether(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		r := drawReply(t).done()
		if text := encode(t, r); hasNegative(gjson.Parse(text)) {
			t.Fatalf("a figure is negative: %s", text)
		}
		m := r.Metrics
		if !m.TPOT.Known {
			return
		}
		want := m.TTFT.Value + (r.Window.Total.Value-1)*m.TPOT.Value
		if !r.Window.Hidden && math.Abs(m.E2E.Value-want) > 1e-6 {
			t.Fatalf("E2E is %v, and TTFT + (N − 1) × TPOT is %v", m.E2E.Value, want)
		}
		if sum := r.ITL.Mean * float64(r.ITL.N); math.Abs(sum-r.Window.Span.Value) > 1e-6 {
			t.Fatalf("the ITL samples add up to %v, and G is %v", sum, r.Window.Span.Value)
		}
	})
}

func TestWhereReadsAreCutChangesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		source := drawReply(t)
		want := source.done()
		recut := Trace{Response: source.Response, End: source.End}
		for body := joinReads(source.Reads); body != ""; {
			n := rapid.IntRange(1, min(len(body), 200)).Draw(t, "read")
			recut.Reads, body = append(recut.Reads, Read{Data: body[:n]}), body[n:]
		}
		got := Inspect(recut).Report()
		got.Counts.Reads = want.Counts.Reads
		if got.Counts != want.Counts || got.Tokens != want.Tokens || got.Answer != want.Answer {
			t.Fatalf("%+v %+v, want %+v %+v", got.Counts, got.Tokens, want.Counts, want.Tokens)
		}
		for i := range want.Counts.Events {
			a, b := got.Event(i), want.Event(i)
			if a.Kind != b.Kind || a.Tokens != b.Tokens || got.Raw(a) != want.Raw(b) {
				t.Fatalf("%+v, want %+v", a, b)
			}
		}
	})
}

func TestDiscardingBytesChangesNoFigure(t *testing.T) {
	several := newReply()
	for range 30 {
		several.each(1, several.now()+10, `{"choices":[{"index":1,"delta":{"content":"other"}}]}`)
		several.each(1, several.now()+10, chatText)
	}
	for _, want := range []*Report{workedExample(), several.usage(60, "").done()} {
		stream := Stream{DiscardBytes: true}
		want.Trace.Play(&stream)
		got := stream.Report()
		gotJSON, _ := got.MarshalJSON()
		if wantJSON, _ := want.MarshalJSON(); string(gotJSON) != string(wantJSON) {
			t.Errorf("got %s\nwant %s", gotJSON, wantJSON)
		}
		if late := got.Event(50); got.Raw(late) != "" || got.Trace.Reads[50].Size() != len(want.Trace.Reads[50].Data) {
			t.Errorf("a late event has %q, in %+v", got.Raw(late), got.Trace.Reads[50])
		}
	}
}

func TestSeekingEqualsPlaying(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		source := drawReply(t)
		source.raw(source.now(), `data: {"choices":[{"delta":{"content":"unclosed"}}]}`).end(source.now()+50, EOF)
		at := time.Duration(rapid.Int64Range(0, int64(source.End.At)-1).Draw(t, "moment"))
		played := source.Trace
		played.End = nil
		played.Reads = slices.DeleteFunc(slices.Clone(source.Reads), func(read Read) bool { return read.At > at })
		got, want := encode(t, Inspect(source.Trace).ReportAt(at)), encode(t, Inspect(played).Report())
		if got != want {
			t.Fatalf("sought: %s\nplayed: %s", got, want)
		}
	})
}

func TestRedactionKeepsEveryFigure(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		source := drawReply(t)
		want := source.done()
		got := redactedCopy(want)
		hasSameFigures := got.Counts == want.Counts && got.Tokens == want.Tokens && got.Metrics == want.Metrics
		if !hasSameFigures || findingIDs(got) != findingIDs(want) || !slices.Equal(got.Tools, want.Tools) {
			t.Fatalf("redacted: %s\noriginal: %s", encode(t, got), encode(t, want))
		}
	})
}

// drawTiming makes a stream of stretches that differ in their pace, and in how many events come together.
func drawTiming(t *rapid.T) *reply {
	r, at := newReply(), oneOf[float64](t, "wait", 0, 40, 900, 20_000)
	r.Header.Origin = oneOf(t, "origin", OriginRequest, OriginUnknown)
	for range rapid.IntRange(1, 6).Draw(t, "stretches") {
		gap := oneOf[float64](t, "gap", 0, 0.2, 1.5, 4, 25, 120, 400, 9000)
		together, tokens := oneOf(t, "together", 1, 1, 4, 30), oneOf(t, "tokens", 1, 1, 40)
		for range oneOf(t, "steps", 1, 2, 7, 40) {
			at += gap
			for range together {
				r.batch(at, tokens)
			}
		}
	}
	return r
}

func TestAnyTimingGetsFindingsWithValidNumbers(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		source := drawTiming(t)
		source.end(source.now()+oneOf[float64](t, "silence", 0, 5000), oneOf(t, "cause", EOF, Cancelled))
		stream := Inspect(source.Trace)
		for _, r := range []*Report{stream.Report(), stream.ReportAt(source.End.At / 2)} {
			words := fmt.Sprint(r.Findings, r.Verdict())
			if hasNegative(gjson.Parse(encode(t, r))) || badNumber.MatchString(words) {
				t.Fatalf("%s", words)
			}
			for _, finding := range r.Findings {
				for _, pause := range finding.Pauses {
					event := r.Event(pause.Event - 1)
					if units.Ms(event.At) > pause.At || pause.Length > pause.At+1e-6 {
						t.Fatalf("%+v at %+v", pause, event)
					}
				}
			}
		}
	})
}

var badNumber = regexp.MustCompile(`NaN|Inf|%!| -\d`)

func TestLimits(t *testing.T) {
	megabyte := ": " + strings.Repeat("x", 1<<20) + "\n"
	gzipped := Response{Headers: map[string]string{"content-encoding": "gzip"}}
	for _, c := range []struct {
		want     string
		response Response
		piece    string
	}{
		{"the stream is larger than the limit of 128 MiB", Response{}, megabyte},
		{"the decompressed body is larger than the limit of 128 MiB", gzipped, megabyte},
		{
			"HTTP 500 Internal Server Error, and the error body is larger than the limit of 1 MiB",
			Response{Status: 500}, megabyte,
		},
		{"an event is larger than the limit of 16 MiB", Response{}, megabyte[2 : 1<<20]},
		{"nested deeper than the limit of 200", Response{}, "data: " + strings.Repeat("[", 1<<20) + "\n\n"},
		{"more events than the limit of 500,000", Response{}, strings.Repeat(":\n", 1<<16)},
	} {
		var stream Stream
		stream.Begin(Header{})
		stream.Respond(c.response)
		stream.Read(newReply().say(5, "kept").Reads[0])
		for range 130 {
			stream.Read(Read{At: 9e6, Data: c.piece})
		}
		r := stream.Report()
		hasFailed := stream.Err() != nil && r.Ending.Kind == Failed && r.Ending.Code == EndOverLimit
		if !hasFailed || !strings.Contains(r.Ending.Detail, c.want) {
			t.Errorf("want %q: %v, %+v", c.want, stream.Err(), r.Ending)
		}
		if c.response.Status == 0 && r.Answer != "kept" {
			t.Errorf("%s: the answer before the limit is %q", c.want, r.Answer)
		}
	}
}

func TestTheLimitOnReads(t *testing.T) {
	var stream Stream
	stream.Begin(Header{})
	stream.draft.Reads = make([]Read, 1_999_999, 2_000_000) // as if that many had come
	if stream.Read(Read{}); stream.Err() != nil {
		t.Errorf("at the limit: %v", stream.Err())
	}
	if stream.Read(Read{}); !strings.Contains(fmt.Sprint(stream.Err()), "more reads than the limit of 2,000,000") {
		t.Errorf("past it: %v", stream.Err())
	}
}

func FuzzStream(f *testing.F) {
	for _, c := range dialectCases {
		f.Add(c.body, uint8(40))
	}
	for _, c := range textCases {
		f.Add(c.body, uint8(40))
	}
	for _, c := range fieldCases {
		f.Add(c.body, uint8(40))
	}
	f.Add("::-1", uint8(40))
	f.Add("data: {}\n: a\ndata: {}\ndata: [DONE]\n", uint8(3))
	f.Fuzz(func(t *testing.T, body string, size uint8) {
		trace := Trace{End: &End{At: time.Duration(len(body)+1) * time.Millisecond, Cause: EOF}}
		for i, piece := range slices.Collect(slices.Chunk([]byte(body), int(size)+1)) {
			trace.Reads = append(trace.Reads, Read{At: time.Duration(i) * time.Millisecond, Data: string(piece)})
		}
		stream := Inspect(trace)
		r := stream.Report()
		if text := encode(t, r); hasNegative(gjson.Parse(text)) {
			t.Fatalf("a figure is negative: %s", text)
		}
		for i := range r.Counts.Events {
			if raw := r.Raw(r.Event(i)); !strings.Contains(body, raw) {
				t.Fatalf("event %d's bytes %q are not the body's", i, raw)
			}
		}
		encode(t, stream.ReportAt(trace.End.At/2))
		encode(t, Inspect(stream.Redacted()).Report())
	})
}
