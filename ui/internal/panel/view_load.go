package panel

import (
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A LoadScene is what one frame shows of a load run.
type LoadScene struct {
	Step      load.StepResult // the figures of the latest step
	Requests  []*probe.Entry
	InFlight  int           // how many of them have not ended
	Now, Span time.Duration // the playhead, and how much time the lanes show
	Lane      int           // the selected one
}

// LoadView is a load run's cards, over its lanes, over its histograms.
func LoadView(s LoadScene, width, height int) *layout.Frame {
	const maxHistogramRows, widthForTTFT = 14, 55
	frame := layout.NewFrame(width, height)
	frame.Add("cards", s.Cards)
	frame.Margin = 1

	// The histograms get the rows that the lanes do not need, and two fifths of them in any case.
	room := frame.FreeRows()
	spare := room - LaneCount(s.Requests) - lanesFixedRows
	histogramRows := min(max(spare, room*2/5), maxHistogramRows)
	frame.AddUpTo(room-histogramRows, LanesPanel, s.lanes)

	var columns []layout.Column
	if frame.FreeWidth() >= widthForTTFT {
		ttft := histogramPanel("TTFT ms", Series{Name: "per request", Ink: theme.Decode, Distribution: s.Step.TTFT})
		columns = append(columns, layout.Column{Name: "ttft", Width: frame.FreeWidth()*2/5 - 2, Draw: ttft})
	}
	itl := histogramPanel("ITL ms", DistinctITLSeries(s.Step.ITL, s.Step.Gaps)...)
	frame.AddRow(histogramRows, append(columns, layout.Column{Name: "itl", Draw: itl})...)
	return frame
}
