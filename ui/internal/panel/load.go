package panel

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

func p95(d probe.Distribution) probe.Figure { return probe.Figure{Value: d.P95, Known: d.N > 0} }

// LoadCards set the whole server's rate beside what each user gets.
// current may be unknown.
func LoadCards(run load.StepResult, current probe.Figure, inFlight, width int) []string {
	n := run.Requests
	failed := strconv.Itoa(n.Failed) + " failed"
	if n.Failed > 0 {
		failed = theme.Bad.Paint(failed)
	}
	cards := []layout.Box{
		{Ink: theme.Good, Title: "All users together", Weight: 25, Lines: []string{
			theme.Good.Paint(theme.Strong.Paint(format.Number(run.OutputRate) + " tok/s")), theme.Faint.Paint("Σ tokens / window"),
			fmt.Sprintf("%s / %s s", format.Count(run.OutputTotal), units.Number(run.Window)),
		}},
		{Ink: theme.Decode, Title: "Each user, median", Weight: 29, Lines: []string{
			named("decode     ", theme.Decode.Paint(theme.Strong.Paint(format.Rate(run.DecodeRate.Median())))),
			named("end-to-end ", theme.EndToEnd.Paint(format.Rate(run.E2ERate.Median()))),
			named("TTFT       ", format.Time(run.TTFT.Median())),
		}},
		{Ink: theme.Strong, Title: "Requests", Weight: 26, Lines: []string{
			fmt.Sprintf("%d ok  %s", n.OK, failed), named("in flight ", strconv.Itoa(inFlight)), named("goodput   ", format.Number(run.Goodput)+" req/s"),
		}},
	}
	if current.Known {
		cards[0].Remark = named("now ", format.Count(current)+" tok/s")
	}
	if run.Window == 0 {
		cards[0].Lines[2] = theme.Faint.Paint("none has ended yet")
	}
	if width < widthForCards {
		return layout.Indent(" ", []string{named("all users  ", cards[0].Lines[0]), cards[1].Lines[0], cards[2].Lines[0]})
	}
	return layout.BoxRow(width, cards...)
}

// LaneCount is how many lanes a load run's requests take.
func LaneCount(requests []*probe.Entry) (count int) {
	for _, request := range requests {
		count = max(count, request.InRun.Lane+1)
	}
	return count
}

// Lanes draws a line for each slot in which requests follow one another, over one window of time.
func Lanes(requests []*probe.Entry, now, span time.Duration, selected, width, height int) []string {
	const names = 6
	a := newAxis(max(0, now-span), max(now, span), width-names)
	count := LaneCount(requests)
	rows := max(0, min(count, height-2))
	first, strips := window(count, selected, rows), make([]strip, rows)
	for i := range strips {
		strips[i] = newStrip(a.columns)
	}
	var failed []*probe.Entry
	for _, request := range requests {
		end, ended := load.EndOf(request)
		if row := request.InRun.Lane - first; row >= 0 && row < rows && (!ended || end >= a.from) {
			drawRequest(strips[row], a, request, now)
			if ended && end <= now && load.HasFailed(request) {
				failed = append(failed, request)
			}
		}
	}
	// Failures are marked last, because the lane's next request starts in the same column.
	for _, request := range failed {
		end, _ := load.EndOf(request)
		strips[request.InRun.Lane-first].set(a.column(end), '✗', theme.Bad)
	}
	legend := theme.Faint.Paint("╷ sent  · waiting  ") + theme.Answer.Paint("│") + " tokens  " + theme.Bad.Paint("✗") + " failed"
	title := units.Count(count, "lane")
	if rows < count {
		title = fmt.Sprintf("%d–%d of %s", first+1, first+rows, title)
	}
	lines := []string{layout.Rule(title, legend, width)}
	for i, lane := range strips {
		lines = append(lines, layout.Pointer(first+i == selected)+theme.Faint.Paint(layout.AlignRight(strconv.Itoa(first+i+1), names-2))+" "+lane.String())
	}
	ticks := newStrip(a.columns)
	a.ticks(ticks, true)
	return append(lines, layout.Repeat(" ", names)+ticks.String())
}

func drawRequest(lane strip, a axis, request *probe.Entry, now time.Duration) {
	events, start, end := request.Stream.Events(), request.InRun.Start, now
	if endedAt, ended := load.EndOf(request); ended {
		end = min(now, endedAt)
	}
	by := func(at time.Duration) int {
		return sort.Search(len(events), func(i int) bool { return start+events[i].At > min(at, end) })
	}
	isOutput := func(e probe.Event) bool { return e.IsOutput() }
	ink, from := theme.Answer, by(a.from-1)
	if request.InRun.Warmup {
		ink = theme.Faint
	}
	waiting := !slices.ContainsFunc(events[:from], isOutput)
	for column := max(0, a.column(start)); column <= min(a.column(end), a.columns-1); column++ {
		to := by(a.last(column))
		switch {
		case slices.ContainsFunc(events[from:to], isOutput):
			waiting = false
			lane.set(column, '│', ink)
		case column == a.column(start):
			lane.set(column, '╷', theme.Faint)
		case waiting:
			lane.set(column, '·', theme.Faint)
		}
		from = to
	}
}

// LoadTrouble lists the failures by cause, the streams that were not smooth, and the warnings.
func LoadTrouble(run load.StepResult) (lines []string) {
	for _, f := range run.Failures {
		lines = append(lines, fmt.Sprintf("✗ %d × %s: %s", f.Count, f.Cause, strings.TrimLeft(strings.TrimPrefix(f.Example, f.Cause), "; ")))
	}
	for _, id := range []string{"buffered", "bursty", "stall", "falling-behind", "slow-finish", "slowdown", "not-streamed", "unframed"} {
		if n := run.Findings[id]; n > 0 {
			lines = append(lines, fmt.Sprintf("✗ %s in %d of %s", id, n, units.Count(run.Requests.OK+run.Requests.Failed, "stream")))
		}
	}
	for _, warning := range run.Warnings {
		lines = append(lines, "! "+warning)
	}
	return lines
}

// SweepTable has a row for each step.
func SweepTable(result load.Result) []string {
	rows := [][]string{{"load", "total tok/s", "user tok/s", "p95 TTFT", "good req/s", "ok", "failed", ""}}
	for i, run := range result.Runs {
		var marks string
		if result.Knee != nil && *result.Knee == i {
			marks += "◆"
		}
		if result.BestWithinSLO != nil && *result.BestWithinSLO == i {
			marks += "✓"
		}
		rows = append(rows, []string{
			run.Step.String(), format.Number(run.OutputRate), format.BareRate(run.DecodeRate.Median()), format.Time(p95(run.TTFT)), format.Number(run.Goodput),
			strconv.Itoa(run.Requests.OK), strconv.Itoa(run.Requests.Failed), marks,
		})
	}
	lines := layout.Table("lrrrrrrl", rows...)
	if result.Knee != nil {
		lines = append(lines, "◆ Throughput stops growing here: no later step adds 10%.")
	} else if steps := result.Plan.Steps; !result.Plan.Fills(steps[len(steps)-1]) {
		lines = append(lines, fmt.Sprintf("Steps above %d streams had too few requests to fill them, and get no mark.", result.Plan.Requests))
	} else if len(result.Runs) == len(steps) {
		lines = append(lines, "Throughput was still growing at the last step.")
	}
	if result.BestWithinSLO != nil {
		lines = append(lines, fmt.Sprintf("✓ The highest step at which %.0f%% of requests meet %s.", 100*load.SLOShare, result.Plan.SLO))
	} else if result.Plan.SLO != "" {
		lines = append(lines, "No step meets "+result.Plan.SLO+".")
	}
	return lines
}

// SweepCurve draws the system's throughput against each user's rate.
func SweepCurve(result load.Result, width, height int) []string {
	plot := chart{xName: format.Compact, curves: []curve{{ink: theme.Good}}}
	for i, run := range result.Runs {
		if run.DecodeRate.N == 0 || run.DecodeRate.P50 > units.FastestStream {
			continue
		}
		p := pin{at: point{X: run.DecodeRate.P50, Y: run.OutputRate.Value}, glyph: '●', text: format.Compact(max(run.Step.Rate, float64(run.Step.Concurrency))), ink: theme.Strong}
		if result.Knee != nil && *result.Knee == i {
			p.glyph = '◆'
		}
		plot.pins, plot.curves[0].points = append(plot.pins, p), append(plot.curves[0].points, p.at)
		plot.most = point{X: max(plot.most.X, 1.1*p.at.X), Y: max(plot.most.Y, 1.1*p.at.Y)}
	}
	return append([]string{layout.Rule("Total tok/s, by each user's tok/s", theme.Faint.Paint("points are labelled with their load"), width)}, plot.draw(width, height-1)...)
}
