package cli

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"tokbeat/probe"
)

// An expectation is a corpus body's entry in the manifest.
type expectation struct {
	AnswerSHA      string   `json:"answer_sha256"`
	AnswerChars    int      `json:"answer_chars"`
	ReasoningSHA   string   `json:"reasoning_sha256"`
	ReasoningChars int      `json:"reasoning_chars"`
	ToolCalls      int      `json:"tool_calls"`
	OutputEvents   int      `json:"output_events"`
	EmptyReasoning int      `json:"empty_reasoning_events"`
	Input          *float64 `json:"input_tokens"`
	Output         *float64 `json:"output_tokens"`
	Reasoning      *float64 `json:"reasoning_tokens"`
	Finish         string   `json:"finish"`
}

func observed(r *probe.Report) expectation {
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	fromServer := func(f probe.Figure) *float64 {
		if !f.Known || f.Source != "" && f.Source != probe.SourceServer {
			return nil
		}
		return &f.Value
	}
	return expectation{
		sum(r.Answer), utf8.RuneCountInString(r.Answer), sum(r.Reasoning), utf8.RuneCountInString(r.Reasoning),
		r.Counts.ToolCalls, r.Counts.OutputEvents, r.Counts.EmptyReasoningEvents,
		fromServer(r.Tokens.Input), fromServer(r.Tokens.Output), fromServer(r.Tokens.Reasoning), r.Ending.Finish,
	}
}

func TestCorpus(t *testing.T) {
	folder := needs(t, "TOKBEAT_CORPUS")
	bodies := decode[[]struct {
		File, Dialect string
		Expect        expectation
	}](t, readFile(t, filepath.Join(folder, "manifest.json")))
	if len(bodies) == 0 {
		t.Fatal("the manifest is empty")
	}
	for _, body := range bodies {
		t.Run(body.File, func(t *testing.T) {
			path := filepath.Join(folder, body.File)
			// A file goes through the importer, and a pipe straight to the framer.
			piped := decode[*probe.Report](t, tokbeatReading(readFile(t, path), "pipe", "--json").stdout)
			opened := reportOf(t, "replay", path)
			for _, r := range []*probe.Report{opened, piped} {
				if got := observed(r); !reflect.DeepEqual(got, body.Expect) || r.Dialect != body.Dialect {
					t.Errorf("%s\n got %s\nwant %s", r.Dialect, encodeJSON(got, ""), encodeJSON(body.Expect, ""))
				}
			}
			if opened.Counts.Events != piped.Counts.Events || opened.Ending.Kind != piped.Ending.Kind {
				t.Errorf("as a file: %+v\npiped: %+v", figuresOf(opened), figuresOf(piped))
			}
			for _, finding := range slices.Concat(opened.Findings, piped.Findings) {
				if finding.Event > 0 && (finding.IsProblem() || !strings.Contains(opened.Answer, "</think>")) {
					t.Errorf("a fault is found in healthy text: %+v", finding)
				}
			}
			if _, leaked := opened.Finding("leaked-markup"); leaked != strings.Contains(opened.Answer, "</think>") {
				t.Errorf("leaked-markup is %v", leaked)
			}
			checkToolCalls(t, opened)
			checkRedaction(t, path, opened)
		})
	}
}

// checkToolCalls checks that every call is named, and that the calls together hold all of the tool text.
func checkToolCalls(t *testing.T, r *probe.Report) {
	t.Helper()
	unclaimed := 0
	for i := range r.Counts.Events {
		event := r.Event(i)
		unclaimed += len(event.TextOf(probe.KindTool))
	}
	for _, call := range r.ToolCalls {
		if unclaimed -= len(call.Arguments); call.Name == "" {
			t.Errorf("a call has no name: %+v", call)
		}
	}
	if unclaimed != 0 || len(r.ToolCalls) != r.Counts.ToolCalls {
		t.Errorf("%d bytes of tool text are in none of the calls %+v", unclaimed, r.ToolCalls)
	}
}

// figures are the parts of a report that do not depend on its text.
type figures struct {
	counts             probe.Counts
	tokens             probe.Ledger
	metrics            probe.Metrics
	server             probe.ServerTimes
	findings           string
	ending, finishedBy string
}

func figuresOf(r *probe.Report) figures {
	return figures{r.Counts, r.Tokens, r.Metrics, r.Server, findingIDs(r), r.Ending.Kind, r.Ending.Finish}
}

// checkRedaction checks that a redacted copy has the original's figures, and none of its words.
func checkRedaction(t *testing.T, path string, original *probe.Report) {
	t.Helper()
	recording := tokbeat("export", path, "--format", "recording", "--redact").expect(t, 0).stdout
	redacted := decode[*probe.Report](t, tokbeatReading(recording, "replay", "-", "--json").expect(t, 0).stdout)
	if got, want := figuresOf(redacted), figuresOf(original); got != want {
		t.Errorf("redacted: %+v\noriginal: %+v", got, want)
	}
	if left := strings.Trim(redacted.Answer+redacted.Reasoning, "x"); left != "" {
		t.Errorf("text is left: %q", left)
	}
	withoutRemarks := strings.Replace(recording, strings.Join(original.Remarks, ""), "", 1)
	for word := range strings.FieldsSeq(original.Answer + " " + original.Reasoning) {
		if len(word) > 4 && strings.Contains(withoutRemarks, " "+word+" ") && original.Clock == probe.ClockNone {
			t.Errorf("the word %q is left", word)
		}
	}
}

func TestCaptures(t *testing.T) {
	folder := needs(t, "TOKBEAT_CAPTURES")
	captures := decode[map[string]struct {
		Tokens float64  `json:"tokens"`
		Events int      `json:"content_events"`
		Span   *float64 `json:"first_to_last_ms"`
		TTFT   *float64 `json:"ttft_ms"`
	}](t, readFile(t, filepath.Join(folder, "expected.json")))
	if len(captures) == 0 {
		t.Fatal("no captures are listed")
	}
	for name, want := range captures {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(folder, name)
			r := reportOf(t, "replay", path)
			near(t, "tokens", r.Tokens.Output, want.Tokens, 0)
			if r.Counts.OutputEvents != want.Events || r.Ending.Kind != probe.Complete || r.Counts.MalformedEvents > 0 {
				t.Errorf("%+v, %+v", r.Counts, r.Ending)
			}
			if want.TTFT != nil {
				near(t, "TTFT", r.Metrics.TTFT, *want.TTFT, 0.001)
			} else if r.Metrics.TTFT.Known {
				t.Errorf("TTFT = %v, want unknown", r.Metrics.TTFT.Value)
			}
			if want.Span != nil {
				near(t, "first to last", r.Window.Span, *want.Span, 0.001)
			} else if r.Window.Span.Known && r.Clock != probe.ClockServer { // Ollama's lines carry the server's clock
				t.Errorf("first to last = %v, want unknown", r.Window.Span.Value)
			}
			if _, bursty := r.Finding("bursty"); bursty != strings.HasPrefix(name, "buffered") {
				t.Errorf("findings: %+v", r.Findings)
			}
			recording := tokbeat("export", path, "--format", "recording").expect(t, 0).stdout
			if strings.Contains(recording, "sk-example") {
				t.Error("the trace's key is in the recording")
			}
			checkRedaction(t, path, r)
		})
	}
}
