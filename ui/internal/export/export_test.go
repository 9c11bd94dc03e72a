package export

import (
	"encoding/csv"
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

// incident has two calls in its second event, two marks in the gap before it, and a mark past its end at 830 ms.
func incident() *probe.Report {
	read := func(ms time.Duration, delta string) probe.Read {
		return probe.Read{At: ms * time.Millisecond, Data: `data: {"choices":[{"delta":` + delta + "}]}\n\n"}
	}
	marks := []probe.Mark{{At: time.Hour, Note: "<i>"}, {At: 200 * time.Millisecond}, {At: 400 * time.Millisecond}}
	return probe.Inspect(probe.Trace{
		Header:   probe.Header{Started: time.Unix(0, 0), Marks: marks},
		Response: &probe.Response{Status: 200, Headers: map[string]string{"x-request-id": "<req>"}},
		Reads: []probe.Read{
			read(100, `{"content":"a"}`),
			read(400, `{"tool_calls":[{"index":0,"id":"c1","function":{"name":"=f<u>"}},`+
				`{"index":1,"id":"c2","function":{"name":"g"}}]}`),
			read(830, `{"tool_calls":[{"index":1,"function":{"arguments":"1"}}]}`),
		},
	}).Report()
}

func TestTheLastColumnsHaveTheCallsTheMarksAndTheIDs(t *testing.T) {
	var table strings.Builder
	if err := EventsCSV(&table, incident()); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(table.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"tool_names|tool_call_ids|marks|request_ids",
		"|||request id <req> (x-request-id)",
		"'=f<u>, g|c1, c2|0.20 s (00:00:00.200 UTC) (no note); 0.40 s (00:00:00.400 UTC) (no note)|",
		"g|c2|3600.00 s (01:00:00.000 UTC) <i>|",
	} {
		if got := strings.Join(rows[i][10:14], "|"); got != want {
			t.Errorf("row %d ends in %q, want %q", i, got, want)
		}
	}
}

func TestThePageHasTheCallsTheMarksAndTheIDsAsText(t *testing.T) {
	var html strings.Builder
	if err := HTML(&html, "name", incident()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"&lt;req&gt; (x-request-id)", "<td>&lt;i&gt;", ">=f&lt;u&gt; <small>",
		"c2 · 430 ms from 0.40 s (00:00:00.400 UTC)",
	} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("%q is not in\n%s", want, &html)
		}
	}
	for _, markup := range []string{"<req>", "<i>", "<u>"} {
		if strings.Contains(html.String(), markup) {
			t.Errorf("%q is in the page", markup)
		}
	}
}

func TestASpreadsheetSeesNoFormula(t *testing.T) {
	for text, want := range map[string]string{"": "", "a=b": "a=b", "=1": "'=1", "\t-1": "' -1", "＠a": "'＠a"} {
		if got := safeCell(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheFirstEventHasAnEmptyGap(t *testing.T) {
	var table strings.Builder
	if err := EventsCSV(&table, reportOf("a", 10, 35.5)); err != nil {
		t.Fatal(err)
	}
	const first, second = "\n1,10,1970-01-01T00:00:00.010000Z,,1,", "\n2,35.5,1970-01-01T00:00:00.035500Z,25.5,2,"
	for _, row := range []string{first, second} {
		if !strings.Contains(table.String(), row) {
			t.Errorf("no row starts with %q in\n%s", row, &table)
		}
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
