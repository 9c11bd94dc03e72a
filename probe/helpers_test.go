package probe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tokbeat/probe/units"
)

// A reply builds an openai-chat stream, a read for each event. Times are in milliseconds.
type reply struct{ Trace }

func newReply() *reply { return &reply{Trace{Response: &Response{Status: 200}}} }

func (r *reply) raw(at float64, data string) *reply {
	r.Reads = append(r.Reads, Read{At: units.FromMs(at), Data: data})
	return r
}

func (r *reply) event(at float64, json string) *reply { return r.raw(at, "data: "+json+"\n\n") }

func (r *reply) delta(at float64, fields string) *reply {
	return r.event(at, `{"choices":[{"index":0,"delta":{`+fields+`}}]}`)
}

func (r *reply) say(at float64, text string) *reply {
	return r.delta(at, `"content":`+strconv.Quote(text))
}

func (r *reply) finish(at float64, reason string) *reply {
	return r.event(at, `{"choices":[{"index":0,"delta":{},"finish_reason":"`+reason+`"}]}`)
}

// answer sends count one-token events of answer text, from a moment on.
func (r *reply) answer(count int, from, gap float64) *reply {
	return r.words("content", count, from, gap)
}

// words sends count one-token events in a field, from a moment on.
func (r *reply) words(field string, count int, from, gap float64) *reply {
	for i := range count {
		r.delta(from+float64(i)*gap, strconv.Quote(field)+":"+strconv.Quote(r.word()))
	}
	return r
}

var vocabulary = strings.Fields("word time year hand part life work week case fact home room door city name idea")

// phrase is some words of a fixed sequence that never loops. Each is one token of five bytes.
func (r *reply) phrase(words int) (text string) {
	for random := rand.New(rand.NewPCG(uint64(len(r.Reads)), 0)); words > 0; words-- {
		text += " " + vocabulary[random.IntN(len(vocabulary))]
	}
	return text
}

func (r *reply) word() string { return r.phrase(1) }

// batch sends one event of several tokens.
func (r *reply) batch(at float64, tokens int) *reply { return r.say(at, r.phrase(tokens)) }

func (r *reply) now() float64 { return units.Ms(r.Duration()) }

func (r *reply) usage(output int, more string) *reply {
	const format = `{"choices":[],"usage":{"prompt_tokens":10,"completion_tokens":%d%s}}`
	return r.event(r.now(), fmt.Sprintf(format, output, more))
}

func reasoningTokens(n int) string {
	return fmt.Sprintf(`,"completion_tokens_details":{"reasoning_tokens":%d}`, n)
}

func (r *reply) end(at float64, cause Cause) *Report {
	r.End = &End{At: units.FromMs(at), Cause: cause}
	return Inspect(r.Trace).Report()
}

func (r *reply) done() *Report { return r.event(r.now(), "[DONE]").end(r.now(), EOF) }

func untimed(body string) *Report {
	return Inspect(Trace{Header: Header{Clock: ClockNone}, Reads: []Read{{Data: body}}, End: &End{Cause: EOF}}).Report()
}

// redactedCopy is the report on the same stream after redaction.
func redactedCopy(r *Report) *Report { return Inspect(Inspect(r.Trace).Redacted()).Report() }

func withRedacted(r *Report) []*Report { return []*Report{r, redactedCopy(r)} }

func containsAll(text string, parts ...string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// figures checks each figure against a value that was worked out by hand, to two decimals.
type figures map[string]struct {
	got  Figure
	want float64
}

func (f figures) check(t *testing.T) {
	t.Helper()
	for name, c := range f {
		if !c.got.Known || math.Abs(c.got.Value-c.want) > 0.0051 {
			t.Errorf("%s = %+v, want %v", name, c.got, c.want)
		}
	}
}

func unknown(t *testing.T, reason string, all ...Figure) {
	t.Helper()
	for i, figure := range all {
		if figure.Known || !strings.Contains(figure.Reason, reason) {
			t.Errorf("figure %d = %+v, want it unknown because of %q", i, figure, reason)
		}
	}
}

func findingIDs(r *Report) string {
	var ids []string
	for _, finding := range r.Findings {
		ids = append(ids, finding.ID+map[bool]string{true: "+catch-up"}[finding.CatchUp])
	}
	return strings.Join(ids, ",")
}

// workedExample is 81 tokens from 800 to 2,800 ms, with each kind of event that tools disagree about.
func workedExample() *Report {
	return newReply().
		delta(200, `"role":"assistant"`).
		delta(500, `"reasoning_content":""`).
		answer(81, 800, 25).
		finish(2810, "stop").
		event(2820, `{"choices":[],"usage":{"prompt_tokens":12,"completion_tokens":81}}`).
		event(2830, "[DONE]").
		end(2840, EOF)
}
