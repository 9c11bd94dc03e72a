package load

import "tokbeat/probe"

// A Result is the report of a whole load test. Runs holds the figures of each step that began, in order.
type Result struct {
	Schema int          `json:"schema"`
	Plan   Plan         `json:"plan"`
	Runs   []StepResult `json:"runs"`
	Stop   string       `json:"stopped,omitempty"` // why the run ended before its plan did

	// Knee is the step after which throughput stops growing. BestWithinSLO is the last step at which SLOShare of the
	// requests met every limit. Each is an index into Runs, and is nil if there is no such step or only one step.
	Knee          *int `json:"knee"`
	BestWithinSLO *int `json:"best_within_slo"`

	// LostRecordings counts the requests of a replayed run whose recordings are missing or cut short.
	LostRecordings int `json:"-"`
}

const (
	// SLOShare is the share of a step's requests that must meet every limit for the step to be within the SLO.
	SLOShare = 0.95
	// kneeGrowth is the factor by which a step's throughput must exceed the knee's to become the new knee.
	// A gain of a tenth or less may be noise, and is not worth the added load.
	kneeGrowth = 1.1
)

// A StepResult holds the figures of one step. They cover the window from its first request to the end of its last.
type StepResult struct {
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
	StreamTPOT  probe.Distribution `json:"server_reported_tpot_ms"` // as the server wrote it into the streams

	Outside
	// PercentileError is 0 if every percentile is exact, or else the sketch's relative error.
	PercentileError float64        `json:"percentile_error"`
	CountSources    map[string]int `json:"count_sources"`
	Findings        map[string]int `json:"findings"`
	Failures        []Failure      `json:"failures"`
	Warnings        []string       `json:"warnings"`
	// Unseen counts the streams that could not have shown a finding.
	Unseen map[UnseenFinding]int `json:"-"`

	notes map[string]int // how many of each of the Findings were only notes
}

// An UnseenFinding is a finding's id, and why a stream could not show it.
type UnseenFinding struct{ ID, Reason string }

// Outside holds the figures of a step that cannot be worked out from its streams, so a recorded run stores them.
type Outside struct {
	Server   ServerFigures `json:"server"`
	SendLate probe.Figure  `json:"send_lateness_p99_ms"`
}

// ServerFigures come from the change in the server's own counters between the start and the end of a step.
type ServerFigures struct {
	TTFT         probe.Figure `json:"ttft_ms"`
	TPOT         probe.Figure `json:"tpot_ms"`
	OutputRate   probe.Figure `json:"output_tps"`
	OutputTokens probe.Figure `json:"output_tokens"`
}

func unknownServer(reason string) ServerFigures {
	unknown := probe.Unknown(reason)
	return ServerFigures{TTFT: unknown, TPOT: unknown, OutputRate: unknown, OutputTokens: unknown}
}

// Requests counts a step's requests by outcome. A request is ok if its stream was complete and had output.
type Requests struct {
	OK          int `json:"ok"`
	Failed      int `json:"failed"`
	Cancelled   int `json:"cancelled"` // by the user; they count towards no figure
	Warmup      int `json:"warmup"`
	WithoutTPOT int `json:"without_tpot"`
	Good        int `json:"good"` // ok, and within every limit
}

// A Failure counts the requests that failed with the same cause.
type Failure struct {
	Cause   string `json:"cause"`
	Count   int    `json:"count"`
	Example string `json:"example"`
}

// meetsSLO reports whether at least SLOShare of the requests that ended met every limit.
func (r Requests) meetsSLO() bool {
	return r.Good > 0 && float64(r.Good) >= SLOShare*float64(r.OK+r.Failed)
}

// markSteps sets Knee and BestWithinSLO. It stops at the first step that has fewer requests than streams, because that
// step never reaches its level of load.
func (r *Result) markSteps() {
	if len(r.Runs) < 2 {
		return
	}
	knee, last := 0, 0
	for i, step := range r.Runs {
		if !r.Plan.Fills(step.Step) {
			break
		}
		last = i
		if step.OutputRate.Value > kneeGrowth*r.Runs[knee].OutputRate.Value {
			knee = i
		}
		if r.Plan.SLO != "" && step.Requests.meetsSLO() {
			r.BestWithinSLO = &i
		}
	}
	// If the last step still grew, the knee lies beyond the sweep.
	if knee < last && r.Runs[knee].Requests.OK > 0 && r.Runs[last].Window > 0 {
		r.Knee = &knee
	}
}
