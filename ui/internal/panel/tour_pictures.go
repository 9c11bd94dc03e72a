package panel

import (
	"fmt"
	"slices"
	"strings"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
	"tokbeat/ui/internal/tour"
)

// TourPicture is the panel under a step's figures.
func TourPicture(t *tour.Tour, picture tour.Picture, width, height int) []string {
	var lines []string
	switch picture {
	case tour.TheChunks:
		lines = chunksPicture(t, width, height)
	case tour.TheTools:
		lines = toolsPicture(t, width, height)
	case tour.TheUsers:
		lines = usersPicture(t, width, height)
	default:
		lines = tourChart(t, picture, width).draw(width, height)
	}
	return layout.Abridge(lines, width, height)
}

func tourChart(t *tour.Tour, picture tour.Picture, width int) *ratesChart {
	measured := plot.Measured(t.EventIndex, t.Report, t.End(), dotsPerColumn*width)
	chart := newRatesChart(measured, true)
	chart.yName = "tokens"
	switch picture {
	case tour.TheWait:
		chart.addWait(measured)
		chart.curves = []curve{{points: measured.Received, ink: theme.Answer, bold: true}}
		middle := measured.Window.From + measured.Window.Length.Value/2
		label := marker{at: point{X: middle, Y: float64(t.TokensBy(units.FromMs(middle)))}, text: "the reply arrives"}
		chart.markers = []marker{label}
	case tour.TheDecodeLine:
		chart.addReceived(measured)
		measured.EndToEnd.Rate.Known = false // It is the next step's.
		chart.addAll(measured)
	case tour.BothLines:
		chart.addReceived(measured)
		chart.addAll(measured)
	default:
		short, long := plot.Projected(t.Short), plot.Projected(t.Long)
		short.EndToEnd.Name, long.EndToEnd.Name = "short", "long"
		chart.addWait(long)
		chart.addEndToEnd(long)
		chart.addDecode(long)
		chart.addSlope(short.EndToEnd, long.Limit, tour.ShortInk)
	}
	return chart
}

// chunksPicture has a box for each of some chunks, above the two rates that their tokens and their number give.
func chunksPicture(t *tour.Tour, width, height int) []string {
	const boxRows = 3
	decode := t.Report.Metrics.DecodeRate
	bars := rateBars([]rateBar{
		{name: "tokens a second", rate: decode, text: format.BareRate(decode), ink: theme.Decode},
		{name: "chunks a second", rate: t.ChunkRate, text: format.BareRate(t.ChunkRate), ink: theme.Multi},
	}, width, max(2, height/3))
	lines := []string{heading("Some of the chunks", "a number says how many tokens, if over one", width)}
	for event := t.FirstChunk; event < t.Len() && len(lines)+boxRows+len(bars) < height; {
		var row []string
		row, event = chunkBoxes(t, event, width)
		lines = append(lines, row...)
	}
	return slices.Concat(lines, []string{""}, bars)
}

// chunkBoxes draws one row of chunks from an event on, and returns the first event that it had no room for.
func chunkBoxes(t *tour.Tour, event, width int) (lines []string, next int) {
	const maxTextWidth, overhead = 24, 4
	var boxes []layout.Box
	used := 0
	for next = t.ChunkAfter(event); next < t.Len(); next = t.ChunkAfter(next + 1) {
		chunk := t.Report.Event(next)
		text := layout.Cut(strings.TrimSpace(theme.Safe(limitForCells(chunk.Text, maxTextWidth))), maxTextWidth)
		box := layout.Box{Ink: theme.Multi, Lines: []string{text}}
		if chunk.IsMultiToken() {
			box.Title = theme.Strong.Paint(fmt.Sprint("×", format.EstimateMark(chunk.Estimated), chunk.Tokens))
			box.Lines[0] = emphasise(theme.Multi, text)
		}
		box.Weight = max(layout.Width(text), layout.Width(box.Title)+2) + overhead
		if used+box.Weight > width && len(boxes) > 0 {
			break
		}
		boxes, used = append(boxes, box), used+box.Weight
	}
	return layout.BoxRow(min(used, width), boxes...), next
}

// toolsPicture sets each tool's rate under tokbeat's two. A tool that prints no rate has no bar.
func toolsPicture(t *tour.Tour, width, height int) []string {
	m := t.Report.Metrics
	bars := []rateBar{
		{name: "decode rate", rate: m.DecodeRate, text: format.BareRate(m.DecodeRate), ink: theme.Decode},
		{name: "end-to-end rate", rate: m.E2ERate, text: format.BareRate(m.E2ERate), ink: theme.EndToEnd},
	}
	for _, tool := range t.ToolsWithRates() {
		text := fmt.Sprintf("%-6s", format.BareRate(tool.Rate)) + theme.Faint.Paint(tour.RateFormula(tool))
		bars = append(bars, rateBar{name: tool.ID, rate: tool.Rate, text: text, ink: theme.Answer})
	}
	for _, tool := range t.Report.Tools {
		if !tool.Rate.Known {
			text := "no rate: " + tool.Rate.Reason
			if tool.TPOT.Known {
				text = "no rate, but " + format.Time(tool.TPOT) + " a token (TPOT)"
			}
			bars = append(bars, rateBar{name: tool.ID, text: theme.Faint.Paint(text)})
		}
	}
	title := heading("Tokens a second", "by each tool's formula and count; none was run", width)
	return append([]string{title}, rateBars(bars, width, height-1)...)
}

// usersPicture has a bar for each user, the server's bar, which is all of theirs end to end, and the sum.
func usersPicture(t *tour.Tour, width, height int) []string {
	each, total := t.Report.Metrics.E2ERate, t.Report.TotalRate(tour.Users)
	sum := layout.Wrap(theme.Strong, t.Sum(), width)
	var bars []rateBar
	for user := range tour.Users {
		name := fmt.Sprint("user ", user+1)
		bars = append(bars, rateBar{name: name, rate: each, text: format.Rate(each), ink: theme.EndToEnd})
	}
	if tooMany := len(bars) + 1 + len(sum) - height; tooMany > 0 { // Some users give way to a row of dots.
		bars = slices.Replace(bars, max(1, len(bars)-2-tooMany), len(bars)-1, rateBar{name: "⋮"})
	}
	bars = append(bars, rateBar{name: "server", rate: total, text: t.Total(), ink: theme.Good, parts: tour.Users})
	return append(rateBars(bars, width, height-len(sum)), sum...)
}
