package export

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// reportOf has a chunk with the text at each of the times, which are in milliseconds.
func reportOf(text string, times ...float64) *probe.Report {
	trace := probe.Trace{Header: probe.Header{Started: time.Unix(0, 0)}}
	for _, ms := range times {
		data := `data: {"choices":[{"delta":{"content":"` + text + `"}}]}` + "\n\n"
		trace.Reads = append(trace.Reads, probe.Read{At: time.Duration(ms * float64(time.Millisecond)), Data: data})
	}
	return probe.Inspect(trace).Report()
}

func TestASpreadsheetSeesNoFormula(t *testing.T) {
	for text, want := range map[string]string{"": "", "a=b": "a=b", "=1": "'=1", "\t-1": "' -1", "＠a": "'＠a"} {
		if got := safeCell(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheFirstEventHasAnEmptyGap(t *testing.T) {
	var csv strings.Builder
	if err := EventsCSV(&csv, reportOf("a", 10, 35.5)); err != nil {
		t.Fatal(err)
	}
	const first, second = "\n1,10,1970-01-01T00:00:00.010000Z,,1,", "\n2,35.5,1970-01-01T00:00:00.035500Z,25.5,2,"
	for _, row := range []string{first, second} {
		if !strings.Contains(csv.String(), row) {
			t.Errorf("no row starts with %q in\n%s", row, &csv)
		}
	}
}

// A pixel is a millisecond, and the longest gap takes the whole height.
func TestTheTimelineKeepsOneEventForEachPixel(t *testing.T) {
	drawing := newTimeline(reportOf("a", 49.8, 49.9, 50, 850))
	events := []shape{
		{X: 140, Y: 40, Class: "answer", Text: "#1 answer"},
		{X: 940, Y: 40, Class: "answer", Text: "#4 answer"},
	}
	if !slices.Equal(drawing.Events, events) {
		t.Errorf("got the events %v", drawing.Events)
	}
	if gaps := drawing.Gaps; len(gaps) != 2 || gaps[0].Height != 1 || gaps[1].Height != 80 {
		t.Errorf("got the gaps %v", gaps)
	}
}

func TestAReplyCannotActOnABrowserOrATerminal(t *testing.T) {
	var html strings.Builder
	if err := HTML(&html, "name", reportOf(`<b>\u001b[2J`, 10)); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(html.String(), "&lt;b&gt;␛[2J") {
		t.Errorf("got\n%s", &html)
	}
}
