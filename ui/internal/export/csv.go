package export

import (
	"encoding/csv"
	"io"
	"math"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/theme"
)

// cell keeps a spreadsheet from taking text for a formula, and a terminal from acting on it.
func cell(text string) string {
	text = theme.SafeLines(text)
	if trimmed := strings.TrimSpace(text); trimmed != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(trimmed[:min(len(trimmed), 4)])[0]) {
		return "'" + text
	}
	return text
}

func decimal(value float64, known bool) string {
	if !known {
		return ""
	}
	return strconv.FormatFloat(math.Round(value*1e6)/1e6, 'f', -1, 64)
}

// EventsCSV writes a row for each event. What is unknown is an empty cell.
func EventsCSV(w io.Writer, r *probe.Report) error {
	out, started := csv.NewWriter(w), r.Trace.Header.Started
	_ = out.Write([]string{"seq", "t_ms", "wall_time", "gap_ms", "read", "kind", "tokens", "tokens_estimated", "labels", "text"}) // Error reports it
	for i := range r.Counts.Events {
		e, wall, text := r.Event(i), "", ""
		if r.Timed() && !started.IsZero() {
			wall = started.Add(e.At).UTC().Format("2006-01-02T15:04:05.000000Z")
		}
		if e.IsOutput() || e.Kind == probe.KindError {
			text = e.Text
		}
		_ = out.Write([]string{
			strconv.Itoa(e.Seq), decimal(units.Ms(e.At), r.Timed()), wall, decimal(units.Ms(e.Gap), e.HasGap), strconv.Itoa(e.Read),
			e.Kind, strconv.Itoa(e.Tokens), strconv.FormatBool(e.Estimated), strings.Join(e.Labels(), " "), cell(text),
		})
	}
	out.Flush()
	return out.Error()
}

// LoadCSV writes a row for each step. Each column's name ends in its unit.
func LoadCSV(w io.Writer, result load.Result) error {
	var rows [][]string
	for _, run := range result.Runs {
		names, values := loadRow(result.Plan, run)
		if rows == nil {
			rows = append(rows, names)
		}
		rows = append(rows, values)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func loadRow(plan load.Plan, run load.StepResult) (names, values []string) {
	add := func(name, value string) { names, values = append(names, name), append(values, value) }
	figure := func(name string, f probe.Figure) { add(name, decimal(f.Value, f.Known)) }
	count := func(name string, n int) { add(name, strconv.Itoa(n)) }
	distribution := func(name, unit string, d probe.Distribution) {
		count(name+"_n", d.N)
		for i, value := range []float64{d.Mean, d.P50, d.P95, d.P99} {
			add(name+[]string{"_mean", "_p50", "_p95", "_p99"}[i]+"_"+unit, decimal(value, d.N > 0))
		}
	}
	add("concurrency", decimal(float64(run.Step.Concurrency), run.Step.Rate == 0))
	add("rate_rps", decimal(run.Step.Rate, run.Step.Rate > 0))
	add("window_s", decimal(run.Window, true))
	count("requests_ok", run.Requests.OK)
	count("requests_failed", run.Requests.Failed)
	count("requests_warmup", run.Requests.Warmup)
	count("requests_without_tpot", run.Requests.WithoutTPOT)
	figure("output_tps", run.OutputRate)
	figure("total_tps", run.TotalRate)
	figure("request_rps", run.RequestRate)
	figure("goodput_rps", run.Goodput)
	figure("tpot_mean_of_requests_ms", run.MeanTPOT)
	figure("tpot_ratio_of_sums_ms", run.PooledTPOT)
	distribution("ttft", "ms", run.TTFT)
	distribution("e2e", "ms", run.E2E)
	distribution("gaps", "ms", run.Gaps)
	distribution("itl", "ms", run.ITL)
	distribution("decode", "tps", run.DecodeRate)
	distribution("e2e_rate", "tps", run.E2ERate)
	distribution("input", "tokens", run.Input)
	distribution("cached", "tokens", run.Cached)
	distribution("output", "tokens", run.Output)
	figure("server_ttft_ms", run.Server.TTFT)
	figure("server_tpot_ms", run.Server.TPOT)
	figure("server_output_tps", run.Server.OutputRate)
	figure("server_output_tokens", run.Server.OutputTokens)
	add("output_counted_by", format.Counts(run.CountSources))
	add("pattern", plan.Pattern(run.Step))
	add("model", cell(plan.Model))
	add("note", cell(plan.Note))
	return names, values
}
