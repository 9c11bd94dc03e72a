package export

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

// safeCell keeps a spreadsheet from taking a text for a formula, and a terminal from acting on it.
func safeCell(text string) string {
	const formulaStarts = "=+-@＝＋－＠"
	text = theme.SafeLines(text)
	if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text)); strings.ContainsRune(formulaStarts, first) {
		return "'" + text
	}
	return text
}

// decimal writes a number to six decimals at most, or "" if it is unknown.
func decimal(value float64, known bool) string {
	if !known {
		return ""
	}
	return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
}

var eventColumns = []string{
	"seq", "t_ms", "wall_time", "gap_ms", "read", "kind", "tokens", "tokens_estimated", "labels", "text",
	"tool_names", "tool_call_ids", "marks", "request_ids", "clock", "origin",
}

// EventsCSV writes a row for each event. What is unknown is an empty cell.
func EventsCSV(w io.Writer, r *probe.Report) error {
	out := csv.NewWriter(w)
	_ = out.Write(eventColumns) // out.Error reports a failed write
	marks := marksByRow(r)
	ofStream := []string{listFacts(format.IDFacts(r)), safeCell(string(r.Clock)), safeCell(string(r.Origin))}
	for i := range r.Counts.Events {
		_ = out.Write(slices.Concat(eventRow(r, r.Event(i)), []string{listFacts(marks[i])}, ofStream))
		clear(ofStream) // They are the whole stream's, so only the first row has them.
	}
	out.Flush()
	return out.Error()
}

// marksByRow puts each mark with the first event that did not come before it, whose gap it is in, or with the last.
func marksByRow(r *probe.Report) map[int]format.Facts {
	rows := map[int]format.Facts{}
	for i, fact := range format.MarkFacts(r) {
		row := sort.Search(r.Counts.Events-1, func(row int) bool { return r.Event(row).At >= r.Marks[i].At })
		rows[row] = append(rows[row], fact)
	}
	return rows
}

// listFacts puts several facts in one cell.
func listFacts(facts format.Facts) string {
	var parts []string
	for _, fact := range facts {
		parts = append(parts, strings.TrimSpace(fact.Name+" "+fact.Value))
	}
	return safeCell(strings.Join(parts, "; "))
}

// eventRow has a cell for each of eventColumns up to the marks.
func eventRow(r *probe.Report, event probe.Event) []string {
	wallTime, text := "", ""
	if wall, known := r.WallClock(event.At); known && !event.IsUntimed {
		wallTime = wall.Format("2006-01-02T15:04:05.000000Z")
	}
	if event.IsOutput() || event.Kind == probe.KindError {
		text = event.Text
	}
	return []string{
		strconv.Itoa(event.Seq),
		decimal(units.Ms(event.At), r.Timed() && !event.IsUntimed),
		wallTime,
		decimal(units.Ms(event.Gap), event.HasGap),
		strconv.Itoa(event.Read),
		event.Kind,
		strconv.Itoa(event.Tokens),
		strconv.FormatBool(event.Estimated),
		strings.Join(event.Labels(), " "),
		safeCell(text),
		safeCell(format.CallNames(r, event)),
		safeCell(format.CallIDs(r, event)),
	}
}

// LoadCSV writes a row for each step. Each column's name ends in its unit.
func LoadCSV(w io.Writer, result load.Result) error {
	var rows [][]string
	for _, step := range result.Runs {
		names, values := stepRow(result.Plan, step)
		if rows == nil {
			rows = append(rows, names)
		}
		rows = append(rows, values)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// namedCells keeps each column's name beside its value, so that the two lists cannot get out of order.
type namedCells struct{ names, values []string }

func (c *namedCells) add(name, value string) {
	c.names, c.values = append(c.names, name), append(c.values, value)
}

func (c *namedCells) figure(name string, f probe.Figure) { c.add(name, decimal(f.Value, f.Known)) }

func stepRow(plan load.Plan, step load.StepResult) (names, values []string) {
	var cells namedCells
	add, figure := cells.add, cells.figure
	count := func(name string, n int) { add(name, strconv.Itoa(n)) }
	distribution := func(name, unit string, d probe.Distribution) {
		count(name+"_n", d.N)
		add(name+"_mean_"+unit, decimal(d.Mean, d.N > 0))
		add(name+"_p50_"+unit, decimal(d.P50, d.N > 0))
		add(name+"_p95_"+unit, decimal(d.P95, d.N > 0))
		add(name+"_p99_"+unit, decimal(d.P99, d.N > 0))
	}
	add("concurrency", decimal(float64(step.Step.Concurrency), step.Step.Rate == 0))
	add("rate_rps", decimal(step.Step.Rate, step.Step.Rate > 0))
	add("window_s", decimal(step.Window, true))
	count("requests_ok", step.Requests.OK)
	count("requests_failed", step.Requests.Failed)
	count("requests_warmup", step.Requests.Warmup)
	count("requests_without_tpot", step.Requests.WithoutTPOT)
	figure("output_tps", step.OutputRate)
	figure("total_tps", step.TotalRate)
	figure("request_rps", step.RequestRate)
	figure("goodput_rps", step.Goodput)
	figure("tpot_mean_of_requests_ms", step.MeanTPOT)
	figure("tpot_ratio_of_sums_ms", step.PooledTPOT)
	distribution("ttft", "ms", step.TTFT)
	distribution("e2e", "ms", step.E2E)
	distribution("gaps", "ms", step.Gaps)
	distribution("itl", "ms", step.ITL)
	distribution("decode", "tps", step.DecodeRate)
	distribution("e2e_rate", "tps", step.E2ERate)
	distribution("input", "tokens", step.Input)
	distribution("cached", "tokens", step.Cached)
	distribution("output", "tokens", step.Output)
	figure("server_ttft_ms", step.Server.TTFT)
	figure("server_tpot_ms", step.Server.TPOT)
	figure("server_output_tps", step.Server.OutputRate)
	figure("server_output_tokens", step.Server.OutputTokens)
	add("output_counted_by", format.Counts(step.CountSources))
	add("pattern", plan.Pattern(step.Step))
	add("model", safeCell(plan.Model))
	add("note", safeCell(plan.Note))
	return cells.names, cells.values
}
