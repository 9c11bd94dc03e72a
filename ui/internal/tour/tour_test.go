package tour

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// replyOf has a chunk of one token after 1 s, and then ten chunks with some text, 100 ms apart.
func replyOf(text, usage string) probe.Trace {
	trace := probe.Trace{End: &probe.End{At: 2 * time.Second, Cause: probe.EOF}}
	add := func(at time.Duration, message string) {
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: "data: " + message + "\n\n"})
	}
	for i, word := range strings.Fields("word time year hand part life work week case fact home") {
		if i > 0 {
			word += text
		}
		add(time.Second+time.Duration(i)*time.Second/10, `{"choices":[{"delta":{"content":" `+word+`"}}]}`)
	}
	add(trace.End.At, `{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":{`+usage+`}}`)
	return trace
}

func tourOf(t *testing.T, trace probe.Trace) *Tour {
	t.Helper()
	tour, err := New("name", probe.Inspect(trace).Report())
	if err != nil {
		t.Fatal(err)
	}
	return tour
}

func checkStep(t *testing.T, step Step, wants ...string) {
	t.Helper()
	text := step.Sentence + step.Warning
	for _, card := range step.Cards {
		text += fmt.Sprintf("\n%s: %s = %s", card.Name, card.Value, card.Formula)
	}
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in\n%s", want, text)
		}
	}
}

// The reply has 21 tokens in 11 chunks, from 1 s to 2 s, which is 50 ms a token.
func TestEveryNumberComesFromTheStream(t *testing.T) {
	tour := tourOf(t, replyOf(" room", `"completion_tokens":21`))
	for i, wants := range [][]string{
		{"Wait: 1.00 s"},
		{"Decode rate: 20.0 tok/s = (21−1) / 1.000 s"},
		{"End-to-end rate: 10.5 tok/s = 21 / 2.000 s"},
		{"4.17 tok/s = 5 / 1.200 s", "13.8 tok/s = 42 / 3.050 s", "20.0 tok/s = 1 token / 50.0 ms"},
		{"these 21 tokens came in 11 chunks", "10.0 chunks/s = (11−1) / 1.000 s"},
		{"Lowest: ", "10.5 tok/s = tok/s = N/end", "Highest: ollama: ~21.0 tok/s"},
		{"Server's total: 105 tok/s = 10 × 21 / 2.000 s", "Each: decode: 20.0 tok/s", "Real load slows each user"},
	} {
		step := tour.Steps[i]
		checkStep(t, step, wants...)
		isWhatIf := i == 3 || i == 6
		if step.IsWhatIf != isWhatIf || strings.HasPrefix(step.Sentence, "What if") != isWhatIf {
			t.Errorf("step %d is a what-if: %v, and reads %q", i+1, step.IsWhatIf, step.Sentence)
		}
	}
	if got := tour.Sum(); got != strings.Repeat("10.5 + ", 9)+"10.5 = 105" {
		t.Errorf("got the sum %q", got)
	}
}

func TestTheTourClaimsNoDifferenceThatTheStreamLacks(t *testing.T) {
	const chunksStep = 4
	checkStep(t, tourOf(t, replyOf("", `"completion_tokens":11`)).Steps[chunksStep], "happens to agree")
	checkStep(t, tourOf(t, replyOf("", `"completion_tokens":12`)).Steps[chunksStep],
		"12 tokens, but only 11 chunks", "as when a stop token")
	checkStep(t, tourOf(t, replyOf("", `"completion_tokens":20`)).Steps[chunksStep], "11 chunks came, and their text")
	checkStep(t, tourOf(t, replyOf("", "")).Steps[chunksStep], "agrees with that estimate")

	// With 9 hidden tokens in the wait of 1 s, the end-to-end rate is 10 tok/s at any length.
	even := tourOf(t, replyOf("", `"completion_tokens":20,"completion_tokens_details":{"reasoning_tokens":9}`))
	checkStep(t, even.Steps[3], "wait and 9 hidden tokens came before 2 visible", "barely move, at 10.0 or 10.0")
}

func TestTheTourTellsOfHiddenReasoningAndOfEstimates(t *testing.T) {
	hidden := tourOf(t, replyOf("", `"completion_tokens":111,"completion_tokens_details":{"reasoning_tokens":100}`))
	checkStep(t, hidden.Steps[0], "1.00 s = answer's start − sent")
	checkStep(t, hidden.Steps[1], "11 visible tokens", "10.0 tok/s")
	checkStep(t, hidden.Steps[2], "and the hidden tokens", "55.5 tok/s = 111 / 2.000 s")

	estimated := tourOf(t, replyOf("", ""))
	if checkStep(t, estimated.Steps[6], "~55.0 tok/s"); !strings.Contains(estimated.Source, "an estimate") {
		t.Errorf("the source is %q", estimated.Source)
	}
}

func TestThereIsNoTourWithoutBothRates(t *testing.T) {
	log := replyOf("", "")
	log.Header.Origin = probe.OriginUnknown
	_, err := New("app.log", probe.Inspect(log).Report())
	if err == nil || !strings.Contains(err.Error(), "the end-to-end rate is unknown: ") {
		t.Errorf("got %v", err)
	}
}
