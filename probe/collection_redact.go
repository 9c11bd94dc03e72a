package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// RedactedReport is Load and then Report, with each stream as [Stream.Redacted] gives it. The findings are still those
// of the whole streams, but none quotes a request. A stream that can no longer be opened is left out.
func (c *Collection) RedactedReport(ctx context.Context, visit func(*Entry, *Report)) (*CollectionReport, error) {
	var mu sync.Mutex
	summaries := map[int]*Summary{}
	err := c.Load(ctx, func(entry *Entry, whole *Report) {
		redacted := Inspect(Inspect(whole.Trace).Redacted()).Report()
		if visit != nil {
			visit(entry, redacted)
		}
		summary := summaryOf(entry, redacted)
		if len(summary.Tools) > 0 {
			summary.Tools = []string{"a tool"} // Their names have become rows of x.
		}
		mu.Lock()
		defer mu.Unlock()
		summaries[entry.ID] = summary
	})
	if err != nil {
		return nil, err
	}
	r := c.Report()
	r.redactFindings()
	for i := range r.Unreadable {
		r.Unreadable[i].Reason = "it cannot be read" // The reason may quote the file.
	}
	for i, row := range r.Rows {
		if r.Rows[i].Summary = summaries[row.Entry.ID]; r.Rows[i].Summary != nil {
			r.Rows[i].Started = row.Started // This is the start on the collection's clock.
		}
	}
	r.Rows = slices.DeleteFunc(r.Rows, func(row Row) bool { return row.Summary == nil })
	r.addUp(false) // The sentence may name tools.
	return r, nil
}

// redactFindings rewords every finding but those that are known to be made of figures alone.
func (r *CollectionReport) redactFindings() {
	for i := range r.Findings {
		finding := &r.Findings[i]
		if finding.ID == SharedStall || finding.ID == TTFTOutlier {
			continue
		}
		finding.Summary = fmt.Sprintf("%s was found in %s.", finding.ID, listStreams(r.Rows, finding.rows))
		finding.Evidence, finding.Advice = finding.Summary, "Open the streams as they were recorded to see the rest."
		later := r.Rows[finding.rows[0]]
		if earlier := later.Continues; earlier != nil && earlier.FinalSummary() != nil {
			const changed = " #%d continues #%d, but differs from it in a place that has been redacted. %s"
			cached := compareCachedTokens(Row{Summary: earlier.FinalSummary()}, later)
			finding.Evidence += fmt.Sprintf(changed, later.Entry.ID, earlier.ID, cached)
		}
	}
}
