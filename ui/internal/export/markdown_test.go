package export

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/index"
)

// markups are what GitHub or a chat would act on.
var markups = []string{
	"<img src=x>", "![i](http://h.example/i)", "[a](b)", "www.h.example", "me@h.example", "@everyone", "#12", ":tada:",
	"`a` `", "``` a", "*a* _b_ ~c~ ~~d~~", "a\n\n# b\n- c\n> d\n---\n1. e", "| a | b |\n|-|-|", "&lt; \\", "$a$",
	"<!channel>", "\x1b[2J\u202e\r", "(a)) ((b)", "1. a", "- a", strings.Repeat("long", 5000),
}

// troubledTrace has a text wherever a server or a file can put one, and more marks and ids than a summary can hold.
func troubledTrace(text string) probe.Trace {
	quoted, _ := json.Marshal(text)
	trace := probe.Trace{
		Header:   probe.Header{Note: text, Remarks: []string{text}, Request: probe.Request{Model: text}},
		Response: &probe.Response{Status: 200, Headers: map[string]string{"server": text}},
		End:      &probe.End{At: time.Minute, Cause: probe.Reset, Detail: text},
	}
	for _, name := range []string{"x-request-id", "request-id", "cf-ray", "x-amzn-requestid", "apim-request-id"} {
		trace.Response.Headers[name] = name + text
	}
	for i := range 40 {
		at := time.Duration(100+20*i+i/20*5000) * time.Millisecond
		data := fmt.Sprintf(`{"id":%s,"choices":[{"delta":{"content":%[1]s}}]}`, quoted)
		if i == 39 {
			data = fmt.Sprintf(`{"error":{"message":%s}}`, quoted)
		}
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: " + data + "\n\n"})
		trace.Header.Marks = append(trace.Header.Marks, probe.Mark{At: at, Note: text})
	}
	return trace
}

func collectionOf(t *testing.T, name string, traces ...probe.Trace) *probe.CollectionReport {
	t.Helper()
	streams := &probe.Collection{Name: name}
	for _, trace := range traces {
		streams.AddStored(probe.Entry{Name: name}, func() (probe.Trace, error) { return trace, nil })
	}
	if err := streams.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	return streams.Report()
}

// sweepWith has more steps and failures than a summary can hold, and a text wherever a server or a file can put one.
func sweepWith(t *testing.T, text string) load.Result {
	t.Helper()
	playback, err := load.NewPlayback(*fixtures.Demo{Name: "load", IsLoad: true}.Input().Run)
	if err != nil || playback.Finish() != nil {
		t.Fatal("the demo does not play")
	}
	result := playback.Monitor.Result()
	result.Plan.Model, result.Plan.Note, result.Plan.URL, result.Stop = text, text, text, text
	result.Runs[0].Failures = []load.Failure{{Cause: text, Count: 1, Example: text}}
	result.Plan.Steps, result.Runs = slices.Repeat(result.Plan.Steps, 30), slices.Repeat(result.Runs, 30)
	return result
}

func comparisonOf(a, b *probe.Report) study.Comparison {
	return study.Compare([]*probe.Report{a}, []*probe.Report{b})
}

// faultOf parses a summary as GitHub does, and says what in it is more than paragraphs, flat lists, bold and code.
func faultOf(summary string) (fault string) {
	if lines := strings.Count(summary, "\n"); lines >= 25 || len(summary) > 12_000 {
		return fmt.Sprintf("has %d lines and %d bytes", lines, len(summary))
	}
	if strings.ContainsAny(summary, "\x1b\r\u202e") {
		return "has a control character"
	}
	source := []byte(summary)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		isAllowed := false
		switch node := node.(type) {
		case *ast.CodeSpan, *ast.FencedCodeBlock:
			return ast.WalkSkipChildren, nil
		case *ast.Document, *ast.Paragraph, *ast.ListItem, *ast.TextBlock:
			isAllowed = true
		case *ast.List:
			isAllowed = node.Parent() == document
		case *ast.Emphasis:
			isAllowed = node.Level == len("**")
		case *ast.Text:
			words := string(node.Value(source))
			isAllowed = !strings.ContainsAny(words, "@#<&$*`\\") && !strings.Contains(words, ":tada")
		}
		if !isAllowed {
			fault = "has markup in a node of the kind " + node.Kind().String()
		}
		return ast.WalkContinue, nil
	})
	return fault
}

func TestASummaryIsShortAndAServersTextStaysText(t *testing.T) {
	for _, markup := range markups {
		trace := troubledTrace(markup)
		r, healthy := probe.Inspect(trace).Report(), demoTrace(t, "smooth")
		for kind, summary := range map[string]string{
			"stream":     Markdown(markup, r),
			"comparison": ComparisonMarkdown(comparisonOf(r, probe.Inspect(healthy).Report()), [2]string{markup, "b"}),
			"problems":   CollectionMarkdown(collectionOf(t, markup, slices.Repeat([]probe.Trace{trace}, 25)...)),
			"table":      CollectionMarkdown(collectionOf(t, markup, slices.Repeat([]probe.Trace{healthy}, 25)...)),
			"sweep":      LoadMarkdown(markup, sweepWith(t, markup)),
		} {
			if fault := faultOf(summary); fault != "" {
				t.Errorf("with %.20q, the %s %s:\n%s", markup, kind, fault, summary)
			}
		}
	}
}

func demoTrace(t *testing.T, name string) probe.Trace {
	t.Helper()
	trace, err := fixtures.Demo{Name: name}.Trace()
	if err != nil {
		t.Fatal(err)
	}
	return trace
}

func checkHas(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestAFullSummaryKeepsSomeOfEachListAndCountsTheRest(t *testing.T) {
	summary := Markdown("name", probe.Inspect(troubledTrace("word")).Report())
	checkHas(t, summary, "**Findings**", "- ✗ `stall`", "**Marks** (3", "more left out)\n- ◆ 0.10 s: word", "**Ids**")
}

func TestASummaryHasBothFormulasOrWhyARateIsUnknown(t *testing.T) {
	checkHas(t, Markdown("name", probe.Inspect(demoTrace(t, "worked-example")).Report()),
		"**40.0 tok/s** = `(N−1) / (last − first)` = `(81−1) / 2.000 s` · N is the server's count",
		"**28.9 tok/s** = `N / (last − sent)` = `81 / 2.800 s`")
	checkHas(t, Markdown("name", reportOf(" a", 500)), "Decode rate, at the client: unknown: ", "N is an estimate")
}

// A slice is 100 ms. The first has four tokens, the second two, and the last one.
func TestTheSparklineHasABarForEachSliceOfTime(t *testing.T) {
	got := sparkline(index.New(reportOf(" a", 10, 20, 30, 100, 150, 160, 3200)))
	if want := "█▄" + strings.Repeat("·", 29) + "▂"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestPunctuationStaysOutsideACodeSpan(t *testing.T) {
	if got := prose("(after read_file), call f(x)."); got != "(after `read_file`), call `f(x)`." {
		t.Errorf("got %s", got)
	}
}

func TestNeighbouringWordsShareACodeSpan(t *testing.T) {
	if got := prose(`sent {"a": <b> c_d} here`); got != "sent `{\"a\"`: `<b> c_d}` here" {
		t.Errorf("got %s", got)
	}
}

func TestALongSweepKeepsItsEndsAndItsKnee(t *testing.T) {
	result, knee := sweepWith(t, ""), 21
	for i := range result.Runs {
		result.Runs[i].Requests.OK = 1000 + i
	}
	result.Knee = &knee
	checkHas(t, LoadMarkdown("name", result), " 1000 ", " 1016 ", " 1021 ", " 1029 ")
}

func TestAComparisonWithAnUntimedSideKeepsTheFigureThatBothHave(t *testing.T) {
	timed, untimed := demoTrace(t, "smooth"), demoTrace(t, "two-rates")
	untimed.Header.Clock = probe.ClockNone
	c := comparisonOf(probe.Inspect(timed).Report(), probe.Inspect(untimed).Report())
	c.Warnings = strings.Fields("many warnings leave the table little room")
	checkHas(t, ComparisonMarkdown(c, [2]string{"a", "b"}), "more left out", "\nOutput tokens ", "· has no times; N is")
}

func TestSummariesSayWhenTheServersClockTimedAStream(t *testing.T) {
	atClient, atServer := demoTrace(t, "worked-example"), demoTrace(t, "worked-example")
	atServer.Header.Clock = probe.ClockServer
	const caveat = "caveat: the server's clock shows generation and not delivery"
	checkHas(t, Markdown("name", probe.Inspect(atServer).Report()), "Decode rate, at the server: ")
	checkHas(t, CollectionMarkdown(collectionOf(t, "name", atServer, atServer)), "Decode rate, at the server: ", caveat)
	checkHas(t, CollectionMarkdown(collectionOf(t, "name", atClient, atServer)),
		"Decode rate, at the client for 1 stream and at the server for 1 stream: ", caveat)
}
