package export

import (
	"fmt"
	"io"

	"tokbeat/probe"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/format"
)

// A comparedSide is the stream that stands for side A or side B.
type comparedSide struct {
	*probe.Report
	Letter, Title string
	Runs          string // "" if the side has one stream
	Rates         [2]statedRate
}

func comparedSides(c study.Comparison, names [2]string) (sides [2]comparedSide) {
	titles := format.SideTitles(names, c.A, c.B)
	for i, r := range []*probe.Report{c.A, c.B} {
		sides[i] = comparedSide{Report: r, Letter: string(rune('A' + i)), Title: titles[i], Rates: bothRates(r)}
		if c.Runs[i] > 1 {
			sides[i].Runs = fmt.Sprintf("the run with the median E2E, of %d", c.Runs[i])
		}
	}
	return sides
}

// Facts has what finds the stream in a log, and the user's marks.
func (s comparedSide) Facts() format.Facts {
	facts := format.StreamFacts(s.Report)
	for _, mark := range format.MarkFacts(s.Report) {
		facts.Add("mark", format.List(mark.Name, mark.Value))
	}
	for _, remark := range s.Remarks {
		facts.Add("source", remark)
	}
	return facts
}

// A comparisonPage is what comparison.html shows.
type comparisonPage struct {
	study.Comparison
	Sides  [2]comparedSide
	Replay replay
	Table  [][]string // of the differences; its first row is the heading
}

// ComparisonHTML writes one page that replays two sides together. It needs no network and runs no script.
func ComparisonHTML(w io.Writer, c study.Comparison, names [2]string) error {
	both := newReplay(c.Alignment.Zeros, c.A, c.B)
	page := comparisonPage{c, comparedSides(c, names), both, format.DifferenceRows(&c)}
	for i, side := range page.Sides {
		page.Replay.Streams[i].Letter, page.Replay.Streams[i].Title = side.Letter, format.List(side.Title, side.Runs)
	}
	return writePage(w, "comparison.html", page)
}
