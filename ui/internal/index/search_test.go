package index

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tokbeat/probe"
)

// conversation has these events, 10 ms apart but for a pause of 2 s before the tool call.
func conversation() *EventIndex {
	deltas := []string{
		0: `"role":"assistant"`,
		1: `"reasoning_content":"A ref"`,
		2: `"content":"Your RE"`,
		3: `"reasoning_content":"und?"`,
		4: `"content":"FU"`,
		5: `"content":"ND\nİs É: refund, refund"`,
		6: `"tool_calls":[{"index":0,"id":"c1","function":{"name":"read_file","arguments":"{"}}]`,
		7: `"tool_calls":[{"index":0,"function":{"arguments":"}"}}]`,
	}
	var trace probe.Trace
	for i, delta := range deltas {
		at := time.Duration(i)*10*ms + time.Duration(i/6)*2*time.Second
		trace.Reads = append(trace.Reads, probe.Read{At: at, Data: `data: {"choices":[{"delta":{` + delta + "}}]}\n\n"})
	}
	return New(probe.Inspect(trace).Report())
}

func TestASearchFindsItsQueryInEachScope(t *testing.T) {
	events := conversation()
	for _, c := range []struct {
		query string
		scope Scope
		want  string // the first and last event of each match
	}{
		{"Refund", InText, "[1-3 2-5 5-5 5-5]"},
		{"refund İs é", InText, "[2-5]"},
		{"refyour", InText, "[]"}, // channels do not run into one another
		{"content", InText, "[]"},
		{"", InRaw, "[]"},
		{`"content"`, InRaw, "[2-2 4-4 5-5]"},
		{`"content": "FU"`, InRaw, "[4-4]"},
		{"ROLE", InRaw, "[0-0]"},
		{"long gap", InLabels, "[6-6]"},
		{"role", InLabels, "[0-0]"},
		{"READ_", InLabels, "[6-6 7-7]"},
		{"same read", InLabels, "[]"},
	} {
		var got []string
		for _, match := range events.Search(c.query, c.scope) {
			got = append(got, fmt.Sprint(match.First, "-", match.Last))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%q in %s: got %v, want %s", c.query, c.scope, got, c.want)
		}
	}
	for query, want := range map[string]int32{"Multi tok": 100, "×~3": 100, "stall": 150} {
		if got := stream(probe.ClockRead).Search(query, InLabels); len(got) != 1 || got[0].First != want {
			t.Errorf("%q: got %v, want only event %d", query, got, want)
		}
	}
}

func TestParallelCallsAreSearchedApart(t *testing.T) {
	var trace probe.Trace
	for i, piece := range []string{"Edin", "AA", "burgh", "PL"} {
		call := fmt.Sprintf(`{"index":%d,"id":"c%[1]d","function":{"name":"f","arguments":%q}}`, i%2, piece)
		data := `data: {"choices":[{"delta":{"tool_calls":[` + call + "]}}]}\n\n"
		trace.Reads = append(trace.Reads, probe.Read{Data: data})
	}
	events := New(probe.Inspect(trace).Report())
	matches, between := events.Search("edinburgh", InText), events.Report.Event(1)
	if len(matches) != 1 || matches[0].Last != 2 || len(events.Search("EdinAA", InText)) > 0 {
		t.Fatalf("got %v", matches)
	}
	if start, end := events.Matched(matches[0], &between); start != end {
		t.Errorf("the other call's %q is matched too", between.Text[start:end])
	}
}

func TestAMatchKnowsItsBytesInEachChunk(t *testing.T) {
	events := conversation()
	matches := events.Search("refund", InText)
	for index, want := range map[int][]string{2: {"RE"}, 4: {"FU"}, 5: {"ND", "refund", "refund"}, 6: nil} {
		var got []string
		event := events.Report.Event(index)
		for _, match := range matches.Touching(index) {
			if start, end := events.Matched(match, &event); start < end {
				got = append(got, event.Text[start:end])
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("event %d: got %q, want %q", index, got, want)
		}
	}
}

func TestAFilterKeepsOnlyItsEvents(t *testing.T) {
	events := conversation()
	for filter, want := range map[Filter][]int{
		AllEvents: {0, 1, 2, 3, 4, 5, 6, 7}, OnlyReasoning: {1, 3}, OnlyAnswer: {2, 4, 5}, OnlyTools: {6, 7},
		OnlyLongGaps: {6},
	} {
		var got []int
		rows := events.Rows(filter)
		for row := range rows.Before(events.Len()) {
			got = append(got, rows.Event(row))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", filter, got, want)
		}
	}
	answerOnly := stream(probe.ClockRead)
	if rows := answerOnly.Rows(OnlyLabelled); rows.Before(200) != 1 || rows.Event(0) != 100 {
		t.Errorf("got %v, want the one multi-token chunk", rows)
	}
	if next := answerOnly.NextFilter(OnlyLongGaps, 1); next != OnlyAnswer {
		t.Errorf("after long gaps comes %s, which has no events", next)
	}
}

func TestTheNearestChunksSkipOtherEvents(t *testing.T) {
	events := conversation()
	got := []int{events.ChunkBefore(1), events.ChunkBefore(3), events.ChunkAfter(0), events.ChunkAfter(8)}
	if want := []int{-1, 2, 1, 8}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
