package export

import (
	"io"
	"time"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A streamPage is what stream.html shows.
type streamPage struct {
	*probe.Report
	Title     string
	Rates     [2]statedRate
	Replay    replay
	MarkFacts format.Facts
	Chart     *chart // nil if both rates are unknown
	Histogram histogram
	Facts     format.Facts
}

// HTML writes one page about a stream, which needs no network and runs no script.
func HTML(w io.Writer, name string, r *probe.Report) error {
	const chartHeight = 470
	page := streamPage{
		Report:    r,
		Title:     format.Title(name, r),
		Rates:     bothRates(r),
		Replay:    newReplay([2]time.Duration{}, r),
		MarkFacts: format.MarkFacts(r),
		Histogram: newHistogram(r),
		Facts:     append(append(format.StreamFacts(r), format.TimeFacts(r)...), format.WaitFact(r)),
	}
	for _, remark := range r.Remarks {
		page.Facts.Add("source", remark)
	}
	if CheckChart(r) == nil {
		page.Chart = newChart(r, chartHeight)
	}
	return writePage(w, "stream.html", page)
}
