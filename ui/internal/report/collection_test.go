package report

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
)

func TestALargeCollectionsListsAreCapped(t *testing.T) {
	streams := &probe.Collection{Name: strings.Repeat("long", 30)}
	const word = `data: {"choices":[{"delta":{"content":"word"}}]}` + "\n\n"
	cut := probe.Trace{Reads: []probe.Read{{Data: word}}, End: &probe.End{Cause: probe.EOF}}
	whole := probe.Trace{Reads: []probe.Read{{Data: word + "data: [DONE]\n\n"}}, End: cut.End}
	for i := 1; i <= 125; i++ {
		streams.AddFile(fmt.Sprintf("%d.jsonl", i), func() ([]probe.Trace, error) {
			switch {
			case i <= 55:
				return []probe.Trace{whole}, nil
			case i <= 100:
				return []probe.Trace{cut}, nil
			}
			return nil, errors.New("damaged")
		})
	}
	if err := streams.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	r := streams.Report()
	for range 5 {
		r.Findings = append(r.Findings, probe.CollectionFinding{ID: probe.TTFTOutlier, Streams: []string{"1.jsonl"}})
	}
	text := Collection(r)
	checkHas(t, text, "100 streams · 45 with a problem · 5 findings across streams",
		"and 2 more of ttft-outlier", "✗ #95 95.jsonl", "and 5 more; --json or --csv has all",
		"Streams that need attention", "and 45 more; --json or --csv has all",
		"120.jsonl: damaged", "and 5 more; --json has all")
	for line := range strings.Lines(text) {
		if layout.Width(strings.TrimSuffix(line, "\n")) > width {
			t.Errorf("too wide: %s", line)
		}
	}
}
