package load

import "tokbeat/probe"

// A Result is the report of a whole run: one Run for each step that began.
type Result struct {
	Schema int    `json:"schema"`
	Plan   Plan   `json:"plan"`
	Runs   []Run  `json:"runs"`
	Stop   string `json:"stopped,omitempty"` // why the run ended before its plan did

	// Knee is the step after which throughput stops growing, and BestWithinSLO the
	// highest at which SLOShare of the requests met every limit. Both index Runs, or are nil.
	Knee          *int `json:"knee"`
	BestWithinSLO *int `json:"best_within_slo"`
}

const (
	// SLOShare of a step's requests must be good for the step to meet the limits.
	SLOShare = 0.95
	// kneeGrowth is the least gain in throughput that is still growth.
	kneeGrowth = 1.1
)

// A Run is one step's figures, over the window from its first request to the end of its last.
type Run struct {
	Step     Step     `json:"step"`
	Window   float64  `json:"window_s"`
	Requests Requests `json:"requests"`

	OutputRate  probe.Figure `json:"output_tps"`
	TotalRate   probe.Figure `json:"total_tps"`
	RequestRate probe.Figure `json:"request_rps"`
	Goodput     probe.Figure `json:"goodput_rps"`
	MeanTPOT    probe.Figure `json:"tpot_mean_of_requests_ms"`
	PooledTPOT  probe.Figure `json:"tpot_ratio_of_sums_ms"`
	OutputTotal probe.Figure `json:"output_tokens_total"`

	TTFT        probe.Distribution `json:"ttft_ms"`
	FirstAnswer probe.Distribution `json:"first_answer_ms"`
	E2E         probe.Distribution `json:"e2e_ms"`
	TPOT        probe.Distribution `json:"tpot_ms"`
	Gaps        probe.Distribution `json:"gaps_ms"`
	ITL         probe.Distribution `json:"itl_ms"`
	DecodeRate  probe.Distribution `json:"decode_tps"`
	E2ERate     probe.Distribution `json:"e2e_tps"`
	Input       probe.Distribution `json:"input_tokens"`
	Cached      probe.Distribution `json:"cached_tokens"`
	Output      probe.Distribution `json:"output_tokens"`
	WarmupTTFT  probe.Distribution `json:"warmup_ttft_ms"`
	StreamTPOT  probe.Distribution `json:"server_reported_tpot_ms"` // from inside the streams

	Outside
	// PercentileError is 0 if every percentile is exact, or else the sketch's relative error.
	PercentileError float64        `json:"percentile_error"`
	CountSources    map[string]int `json:"count_sources"`
	Findings        map[string]int `json:"findings"`
	Failures        []Failure      `json:"failures"`
	Warnings        []string       `json:"warnings"`
}

// Outside is what a step measures apart from its streams, and so what a recorded run must keep.
type Outside struct {
	Server   ServerFigures `json:"server"`
	SendLate probe.Figure  `json:"send_lateness_p99_ms"`
}

// ServerFigures are differences of the server's own counters across the window.
type ServerFigures struct {
	TTFT         probe.Figure `json:"ttft_ms"`
	TPOT         probe.Figure `json:"tpot_ms"`
	OutputRate   probe.Figure `json:"output_tps"`
	OutputTokens probe.Figure `json:"output_tokens"`
}

func unknownServer(reason string) ServerFigures {
	none := probe.Unknown(reason)
	return ServerFigures{none, none, none, none}
}

// Requests counts a step's requests by outcome. A request is ok if its stream was complete.
type Requests struct {
	OK          int `json:"ok"`
	Failed      int `json:"failed"`
	Cancelled   int `json:"cancelled"` // by the user; outside every figure
	Warmup      int `json:"warmup"`
	WithoutTPOT int `json:"without_tpot"`
	Good        int `json:"good"` // ok, and within every limit
}

// A Failure is the requests that failed in one way.
type Failure struct {
	Cause   string `json:"cause"`
	Count   int    `json:"count"`
	Example string `json:"example"`
}

// markSteps finds the two steps of a sweep that a reader looks for.
func (r *Result) markSteps() {
	if len(r.Runs) < 2 {
		return
	}
	knee, last := 0, 0
	for i, run := range r.Runs {
		if !r.Plan.Fills(run.Step) {
			break
		}
		last = i
		if run.OutputRate.Value > kneeGrowth*r.Runs[knee].OutputRate.Value {
			knee = i
		}
		if n := run.Requests; r.Plan.SLO != "" && n.Good > 0 && float64(n.Good) >= SLOShare*float64(n.OK+n.Failed) {
			r.BestWithinSLO = &i
		}
	}
	if knee < last && r.Runs[knee].Requests.OK > 0 && r.Runs[last].Window > 0 {
		r.Knee = &knee
	}
}
