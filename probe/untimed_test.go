package probe

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"
)

// lateStart has 10 chunks with no time, all placed at 100 ms, and then 41 from 500 to 1,500 ms.
func lateStart() *reply {
	source := newReply().answer(10, 100, 0).answer(41, 500, 25)
	source.Header.UntimedReads = 10
	return source
}

func TestUntimedChunksAreCountedButTimeNothing(t *testing.T) {
	for _, r := range withRedacted(lateStart().usage(51, "").done()) {
		m := r.Metrics
		unknown(t, "times of the first events", m.TTFT, m.FirstAnswer, m.FirstEvent, r.Tools[0].TTFT, r.Tools[0].Rate,
			r.Span(Position{0, 100 * time.Millisecond}, Position{10, 500 * time.Millisecond}).Time)
		unknown(t, "how the bytes arrived", r.Reads())
		figures{
			"window":     {r.Window.Tokens, 41},
			"decode":     {m.DecodeRate, 40},
			"end to end": {m.E2ERate, 34},
		}.check(t)
		if gaps := r.Gaps; r.Counts.OutputEvents != 51 || gaps.N != 40 || gaps.Max != 25 || len(r.Findings) > 0 {
			t.Errorf("counts %+v, gaps %+v, findings %s", r.Counts, r.Gaps, findingIDs(r))
		}
		if text := r.Verdict().Text; !strings.HasPrefix(text, "Smooth where timed: 40.0 tok/s") {
			t.Errorf("verdict %q", text)
		}
	}
}

func TestAServersCountIsSharedWithUntimedChunksAsAnEstimate(t *testing.T) {
	tokens := lateStart().usage(102, "").done().Window.Tokens
	if tokens.Value != 82 || !tokens.Estimated {
		t.Errorf("window %+v, want an estimate of 82", tokens)
	}
}

func TestAnUntimedEventHasNoTimeInJSON(t *testing.T) {
	data, _ := json.Marshal(lateStart().done())
	var back Report
	var fields struct{ Events []eventJSON }
	if json.Unmarshal(data, &back) != nil || json.Unmarshal(data, &fields) != nil {
		t.Fatal("the JSON cannot be read back")
	}
	last, next := fields.Events[9], fields.Events[10]
	if last.At != nil || !slices.Contains(last.Labels, "untimed") || next.At == nil {
		t.Errorf("events %+v", fields.Events[9:11])
	}
	if again, _ := json.Marshal(back); string(again) != string(data) {
		t.Errorf("read back as %s", again)
	}
}
