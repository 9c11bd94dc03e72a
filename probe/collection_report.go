package probe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tokbeat/probe/internal/stats"
	"tokbeat/probe/units"
)

// A CollectionReport holds the totals and findings of a collection's streams, from their summaries alone.
// Its JSON is the "collection" that tokbeat prints with --json. Times are in milliseconds.
type CollectionReport struct {
	Streams    int          `json:"streams"`
	Problems   int          `json:"problems"` // the streams whose own verdict is a problem
	Unreadable []Unreadable `json:"unreadable"`

	// Wall runs from the first request to the last end. Each instant of it is Streaming if some stream is between its
	// first output and its end, else Waiting if some request is open, and else Between.
	Wall      Figure `json:"wall_ms"`
	Waiting   Figure `json:"waiting_ms"`
	Streaming Figure `json:"streaming_ms"`
	Between   Figure `json:"between_ms"`

	Input  Figure `json:"input_tokens"`
	Cached Figure `json:"cached_tokens"`
	Output Figure `json:"output_tokens"`

	TTFT       Distribution `json:"ttft_ms"`
	Gaps       Distribution `json:"gaps_ms"` // of all the streams together
	DecodeRate Distribution `json:"decode_tps"`

	// Summary is one sentence on where the time went.
	Summary  string              `json:"summary"`
	Findings []CollectionFinding `json:"findings"`

	// Benchmarks has each run of another tool among the streams. A report of only some streams has none.
	Benchmarks []BenchmarkComparison `json:"benchmarks,omitempty"`

	// Dropped counts the earliest live streams, which are left out because the collection no longer has them.
	Dropped int `json:"dropped,omitempty"`

	Name string `json:"-"`
	// Rows are in the order of their starts. Those with no start come last, in the order in which they were added.
	Rows []Row `json:"-"`
	// Unread counts the files and stored streams that Load has still to read.
	Unread int `json:"-"`
}

// A Row is one stream in a collection's report.
type Row struct {
	Entry *Entry
	*Summary

	// Start is in milliseconds from the earliest start in the collection.
	Start Figure
	// LocalClock is "" if Started is in UTC, and otherwise names the clock that it is on, as in a LocalStart.
	LocalClock string
	// IdleBefore is how many milliseconds had passed with no request open when this one was sent. It is 0 if another
	// was still open, if this is the first, or if the stream is not placed.
	IdleBefore float64
	// Findings are those of the collection that name this stream.
	Findings []*CollectionFinding
	// Continues is the earlier stream whose request this one's departs from. It is nil unless PrefixChanged names it.
	Continues *Entry
}

// NeedsAttention reports whether the stream has a problem of its own, or is named by a finding of the collection.
func (r Row) NeedsAttention() bool { return r.Verdict.Problem || len(r.Findings) > 0 }

// Report describes the streams that Load has read, and the live ones as they now stand.
func (c *Collection) Report() *CollectionReport {
	r := &CollectionReport{Name: c.Name, Unreadable: c.Unreadable()}
	c.mu.Lock()
	r.Unread, r.Dropped = len(c.files.unread), c.dropped
	c.mu.Unlock()
	for _, entry := range c.Entries() {
		if summary := entry.summarySoFar(); summary != nil {
			r.Rows = append(r.Rows, Row{Entry: entry, Summary: summary})
		} else if entry.state.failure.Load() == nil {
			r.Unread++
		}
	}
	orderOnOneClock(r.Rows)
	measureIdleTimes(r.Rows)
	r.Findings, r.Benchmarks = findAcrossStreams(r.Rows), compareBenchmarks(r.Rows)
	r.addUp(false)
	return r
}

// Only returns the report of some of the streams. It keeps each finding that names one of them.
func (r *CollectionReport) Only(keep func(Row) bool) *CollectionReport {
	part := &CollectionReport{Name: r.Name, Unreadable: r.Unreadable, Unread: r.Unread, Dropped: r.Dropped}
	isNamed := map[*CollectionFinding]bool{}
	for _, row := range r.Rows {
		if keep(row) {
			part.Rows = append(part.Rows, row)
			for _, finding := range row.Findings {
				isNamed[finding] = true
			}
		}
	}
	if len(part.Rows) == len(r.Rows) {
		return r
	}
	for i := range r.Findings {
		if isNamed[&r.Findings[i]] {
			part.Findings = append(part.Findings, r.Findings[i])
		}
	}
	part.addUp(true)
	return part
}

const reasonNoStart = "the source does not say when the stream began"

func orderByStart(rows []Row) {
	slices.SortStableFunc(rows, func(a, b Row) int {
		if a.Started.IsZero() != b.Started.IsZero() {
			return b.Started.Compare(a.Started) // The zero time is earlier than any other, and has to come last.
		}
		return a.Started.Compare(b.Started)
	})
	for i := range rows {
		if rows[i].Start = Unknown(reasonNoStart); !rows[i].Started.IsZero() {
			rows[i].Start = Known(msBetween(rows[0].Started, rows[i].Started))
		}
	}
}

// msBetween does not use Time.Sub, whose result stops at 292 years.
func msBetween(from, to time.Time) float64 {
	return float64(to.Unix()-from.Unix())*1000 + units.Ms(time.Duration(to.Nanosecond()-from.Nanosecond()))
}

// addUp works out everything that follows from the rows. isPart says that other streams may have run between them.
func (r *CollectionReport) addUp(isPart bool) {
	figures := func(of func(Row) Figure) []Figure {
		list := make([]Figure, len(r.Rows))
		for i, row := range r.Rows {
			list[i] = of(row)
		}
		return list
	}
	r.Streams, r.Problems = len(r.Rows), 0
	for _, row := range r.Rows {
		if row.Verdict.Problem {
			r.Problems++
		}
	}
	r.Input = sumCounts(figures(func(row Row) Figure { return row.Input }))
	r.Cached = sumCounts(figures(func(row Row) Figure { return row.Cached }))
	r.Output = sumCounts(figures(func(row Row) Figure { return row.Output }))
	r.TTFT = SummariseFigures(figures(func(row Row) Figure { return row.TTFT }))
	r.DecodeRate = SummariseFigures(figures(func(row Row) Figure { return row.DecodeRate }))
	if r.Gaps = poolGaps(r.Rows); len(r.Rows) == 0 {
		r.TTFT.Reason, r.DecodeRate.Reason, r.Gaps.Reason = reasonNoStreams, reasonNoStreams, reasonNoStreams
	}
	split := splitTime(r.Rows)
	r.Wall, r.Waiting, r.Streaming, r.Between = split.figures()
	r.Summary = split.sentence(r.Rows, isPart)
}

const reasonNoStreams = "there are no streams"

// sumCounts adds up the counts that are known, and names the least exact of their sources.
func sumCounts(counts []Figure) Figure {
	sum, unknown := Unknown(reasonNoStreams), 0
	sources := []string{"", SourceServer, sourceNative, SourceBenchmark, sourceEstimate}
	for _, count := range counts {
		if !count.Known {
			unknown++
			continue
		}
		source := sources[max(slices.Index(sources, sum.Source), slices.Index(sources, count.Source))]
		sum = Figure{Value: sum.Value + count.Value, Known: true, Source: source, Estimated: source == sourceEstimate}
	}
	if unknown > 0 && !sum.Known {
		return Unknown(counts[0].Reason)
	} else if unknown > 0 {
		sum.Caveat = fmt.Sprintf("leaves out %s with no such count", units.Count(unknown, "stream"))
	}
	return sum
}

func poolGaps(rows []Row) Distribution {
	var gaps stats.Sampler
	reason := ""
	for _, row := range rows {
		gaps.AddDigest(row.gaps)
		reason = cmp.Or(reason, row.LongestGap.Reason)
	}
	d := Summarise(gaps.Samples())
	if m, isSketch := gaps.Moments(); isSketch {
		d.N, d.Min, d.Mean, d.Std, d.Max = m.N, m.Min, m.Mean(), m.Std(), m.Max
	} else if d.N == 0 {
		d.Reason = reason
	}
	return d
}
