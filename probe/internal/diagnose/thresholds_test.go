package diagnose

import (
	"fmt"
	"testing"
)

// A boundary is a stream with one number left open, and its findings with that number on each side of a threshold.
type boundary struct {
	name         string // the threshold's
	stream       func(v float64) *stream
	below, above outcome
}

// An outcome is a value for a boundary's number, and the findings that are then wanted, in the form that expect takes.
type outcome struct {
	value float64
	want  string
}

func checkBoundaries(t *testing.T, boundaries []boundary) {
	t.Helper()
	for _, b := range boundaries {
		for _, side := range []outcome{b.below, b.above} {
			b.stream(side.value).expect(t, fmt.Sprint(b.name, " at ", side.value), side.want)
		}
	}
}

func TestHoldThresholds(t *testing.T) {
	oneEvent := func(wait, tokens float64) *stream { return after(wait).each(int(tokens), 900).gaps(0) }
	// The shortest range with nine tenths of these 41 events has 37, and takes 9 ms.
	quick := func(wait float64) *stream { return after(wait).gaps(0).repeat(40, 0.25) }
	checkBoundaries(t, []boundary{
		{
			name:   "heldTokenShare",
			stream: func(v float64) *stream { return after(100).together(0, int(v)).together(3000, 100-int(v)) },
			below:  outcome{10, "buffered"},
			above:  outcome{11, "bursty"},
		},
		{
			name:   "minStreamingGaps",
			stream: func(v float64) *stream { return even(int(v), 25).together(3000, 100) },
			below:  outcome{2, "buffered"},
			above:  outcome{3, "stall+catch-up"},
		},
		{
			name:   "longSilence",
			stream: func(v float64) *stream { return even(1, 25).together(v, 100) },
			below:  outcome{9900, "buffered"},
			above:  outcome{10_100, "stall+catch-up"},
		},
		{
			name:   "minHeldEvents",
			stream: func(v float64) *stream { return after(900).together(0, int(v)) },
			below:  outcome{7, ""},
			above:  outcome{8, "buffered|8 of 8 output events arrived at one instant"},
		},
		{
			name:   "minHeldLargeEvents",
			stream: func(v float64) *stream { return after(900).each(30, 200).together(0, int(v)) },
			below:  outcome{2, ""},
			above:  outcome{3, "buffered"},
		},
		{
			name:   "minHeldTokens",
			stream: func(v float64) *stream { return after(900).each(int(v), 200).together(0, 3) },
			below:  outcome{16, ""},
			above:  outcome{17, "buffered"},
		},
		{
			name:   "instantGap",
			stream: func(v float64) *stream { return after(900).gaps(0).repeat(19, v) },
			below:  outcome{0.29, "buffered|no looks the same"},
			above:  outcome{0.31, ""},
		},
		{
			// 40 events may take 39 × 1.5 = 58.5 ms.
			name:   "instantGapOverNetwork",
			stream: func(v float64) *stream { return after(2000).clumps(4, 0, sizes(10), v) },
			below:  outcome{19, "buffered"},
			above:  outcome{20, "bursty"},
		},
		{
			name:   "sharedReadShare",
			stream: func(v float64) *stream { return after(2000).clumps(12, 0, sizes(v), 3) },
			below:  outcome{3, ""},
			above:  outcome{4, "buffered"},
		},
		{
			name:   "heldWaitFactor",
			stream: quick,
			below:  outcome{70, ""},
			above:  outcome{74, "buffered"},
		},
		{
			name:   "minHeldWait",
			stream: func(v float64) *stream { return after(v).together(0, 20) },
			below:  outcome{19, ""},
			above:  outcome{21, "buffered"},
		},
		{
			name:   "minHeldEventsWithoutWait",
			stream: func(v float64) *stream { return after(0).together(0, int(v)) },
			below:  outcome{19, ""},
			above:  outcome{20, "buffered|no of waiting"},
		},
		{
			name:   "longReplyTokens",
			stream: func(v float64) *stream { return oneEvent(9000, v) },
			below:  outcome{99, ""},
			above:  outcome{100, "buffered|One event held 100 tokens|behind a queue looks the same"},
		},
		{
			name:   "longReplyWait",
			stream: func(v float64) *stream { return oneEvent(v, 200) },
			below:  outcome{3900, ""},
			above:  outcome{4100, "buffered"},
		},
		{
			// 180 of 200 events take 358 ms, which is 5% of 7,160.
			name:   "quickDeliveryShare",
			stream: func(v float64) *stream { return after(v).gaps(0).repeat(199, 2) },
			below:  outcome{7000, ""},
			above:  outcome{7300, "buffered"},
		},
		{
			name:   "quickTimePerToken",
			stream: func(v float64) *stream { return after(60_000).gaps(0).repeat(100, v) },
			below:  outcome{6.4, "buffered"},
			above:  outcome{6.7, ""},
		},
		{
			name: "explainedWaitShare",
			stream: func(v float64) *stream {
				return oneEvent(10_000, 200).with(func(s *stream) { s.Server.Prefill = v })
			},
			below: outcome{7900, "buffered"},
			above: outcome{8100, ""},
		},
		{
			// The shortest range has 145 events, and takes 36 ms.
			name: "explainedDecodeFactor",
			stream: func(v float64) *stream {
				return after(400).gaps(0).repeat(160, 0.25).with(func(s *stream) { s.Server.Decode = v })
			},
			below: outcome{71, ""},
			above: outcome{73, "buffered"},
		},
		{
			name: "maxShortClumpTime, as the server's time",
			stream: func(v float64) *stream {
				return after(180).together(0, 10).with(func(s *stream) { s.Server.Decode = v })
			},
			below: outcome{29, ""},
			above: outcome{31, "buffered"},
		},
		{
			name: "maxUnexplainedWait",
			stream: func(v float64) *stream {
				return after(9000).together(0, 40).with(func(s *stream) { s.Server.Prefill = 9000 - v })
			},
			below: outcome{950, ""},
			above: outcome{1050, "buffered"},
		},
		{
			// 12 tokens of 250 would have taken 960 ms of the 20 s.
			name: "maxUnexplainedWait, after hidden reasoning",
			stream: func(v float64) *stream {
				return after(20_000).together(0, 12).withHiddenReasoning(int(v))
			},
			below: outcome{230, "buffered,hidden-reasoning"},
			above: outcome{250, "hidden-reasoning"},
		},
		{
			name: "explainedDecodeShare",
			stream: func(v float64) *stream {
				return after(1000).together(0, 20).with(func(s *stream) { s.Server.Decode = v })
			},
			below: outcome{95, ""},
			above: outcome{105, "buffered"},
		},
		{
			name: "as many hidden tokens as visible",
			stream: func(v float64) *stream {
				return oneEvent(9000, 200).withHiddenReasoning(200 + int(v))
			},
			below: outcome{199, "buffered,hidden-reasoning"},
			above: outcome{200, "hidden-reasoning"},
		},
		{
			name:   "maxGapInClump, before a silence",
			stream: func(v float64) *stream { return even(3, v).together(3000, 100) },
			below:  outcome{4.9, "buffered"},
			above:  outcome{5.1, "stall+catch-up"},
		},
		{
			// Four gaps of 25 ms are an eighth of the wait.
			name:   "heldWaitFactor, for streaming after the wait",
			stream: func(v float64) *stream { return after(800).gaps(0).repeat(3, v).together(v, 100) },
			below:  outcome{24, "buffered"},
			above:  outcome{26, ""},
		},
		{
			name: "clockErrorTicks, with no wait",
			stream: func(v float64) *stream {
				return after(0).together(0, 20).with(func(s *stream) { s.Clock.Tick = v })
			},
			below: outcome{15, "buffered"},
			above: outcome{16, ""},
		},
		{
			// The shortest range has 118 events or 127, and takes 29.25 ms or 31.5.
			name:   "maxShortClumpTime, with no wait",
			stream: func(v float64) *stream { return after(0).gaps(0).repeat(int(v), 0.25) },
			below:  outcome{130, "buffered"},
			above:  outcome{140, ""},
		},
		{
			name:   "sharedReadShare, at 3.5 events a read",
			stream: func(v float64) *stream { return after(2000).clumps(12, 0, sizes(v, 4), 3) },
			below:  outcome{3, ""},
			above:  outcome{4, "buffered"},
		},
	})
}

func TestClumpThresholds(t *testing.T) {
	checkBoundaries(t, []boundary{
		{
			name:   "noticeablePeriod",
			stream: func(v float64) *stream { return after(500).clumps(12, 0, sizes(3, 5, 4), v) },
			below:  outcome{88, "clumped"},
			above:  outcome{92, "bursty"},
		},
		{
			name:   "maxGapInClump",
			stream: func(v float64) *stream { return after(500).repeat(10, 45, 0, 0, v) },
			below:  outcome{4.9, "clumped|4 events arrive"},
			above:  outcome{5.1, ""},
		},
		{
			// Five events every 20 ms are 3.9 ms apart on average.
			name:   "maxGapInClumpShare",
			stream: func(v float64) *stream { return after(500).repeat(20, 20-v, 0, 0, 0, v) },
			below:  outcome{1.8, "clumped|5 events arrive"},
			above:  outcome{2.1, ""},
		},
		{
			name:   "maxForwardingGap",
			stream: func(v float64) *stream { return after(500).clumps(10, v, sizes(5), 200) },
			below:  outcome{2.4, "bursty"},
			above:  outcome{2.6, ""},
		},
		{
			name:   "minPatternClumps",
			stream: func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(4), 200) },
			below:  outcome{2, ""},
			above:  outcome{3, "bursty"},
		},
		{
			name:   "minPatternShare",
			stream: func(v float64) *stream { return after(500).clumps(6, 0, sizes(7), 30).repeat(int(v), 30) },
			below:  outcome{14, "clumped"},
			above:  outcome{15, ""},
		},
		{
			name:   "minMeanClumpEvents",
			stream: func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(2), 30).repeat(20-int(v), 30) },
			below:  outcome{11, ""},
			above:  outcome{12, "clumped"},
		},
		{
			name:   "largeClumpEvents",
			stream: func(v float64) *stream { return after(500).clumps(2, 0, sizes(v), 500) },
			below:  outcome{5, ""},
			above:  outcome{6, "bursty|too few bursts"},
		},
		{
			name:   "periodFactor",
			stream: func(v float64) *stream { return after(500).clumps(10, 2, sizes(3), v) },
			below:  outcome{19.5, ""},
			above:  outcome{20.5, "clumped"},
		},
		{
			name: "clockErrorTicks",
			stream: func(v float64) *stream {
				return after(500).clumps(10, 0, sizes(4), v).with(func(s *stream) { s.Clock.Tick = 50 })
			},
			below: outcome{100, ""},
			above: outcome{101, "bursty"},
		},
		{
			name:   "maxShortClumpTime",
			stream: func(v float64) *stream { return after(500).clumps(2, 1, sizes(v), 500) },
			below:  outcome{30, "bursty"},
			above:  outcome{33, "stall"},
		},
		{
			name:   "minLongClumps",
			stream: func(v float64) *stream { return after(500).clumps(int(v), 1.5, sizes(40), 400) },
			below:  outcome{3, "stall"},
			above:  outcome{4, "bursty"},
		},
		{
			name:   "three long clumps, by their period",
			stream: func(v float64) *stream { return after(500).clumps(3, 1.5, sizes(41), v) },
			below:  outcome{590, "stall"},
			above:  outcome{610, "bursty"},
		},
		{
			name:   "pairs, by their period",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(2), v) },
			below:  outcome{245, "clumped"},
			above:  outcome{255, "bursty"},
		},
		{
			// Sizes of 40 and 66 differ by half of their median.
			name:   "regularSpread",
			stream: func(v float64) *stream { return after(500).clumps(6, 1.5, sizes(40, v), 500, 1200) },
			below:  outcome{64, "bursty"},
			above:  outcome{70, "stall"},
		},
		{
			name:   "minBurstEvents",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(v), 150) },
			below:  outcome{2, "clumped"},
			above:  outcome{3, "bursty"},
		},
		{
			name:   "maxServerClumpEvents",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(v), 30) },
			below:  outcome{8, "clumped"},
			above:  outcome{9, "bursty"},
		},
		{
			name:   "minReportedPeriod",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(3), v) },
			below:  outcome{15, ""},
			above:  outcome{17, "clumped"},
		},
		{
			name: "constantSpread",
			stream: func(v float64) *stream {
				return after(500).clumps(10, 0, sizes(60, v), 300, 500)
			},
			below: outcome{66, "bursty|the size is constant"},
			above: outcome{67, "bursty|neither size nor period"},
		},
		{
			// Sizes of 20 and 21 vary by 2.4%, which is three times 0.81%.
			name: "timerSteadiness",
			stream: func(v float64) *stream {
				return after(500).clumps(10, 0, sizes(20, 21), 1000-v, 1000+v)
			},
			below: outcome{7, "bursty|the period is constant"},
			above: outcome{9, "bursty|about 4 KB each time: the size is constant"},
		},
		{
			name: "powerOfTwoSlack",
			stream: func(v float64) *stream {
				return after(500).each(1, int(v)).clumps(10, 0, sizes(20), 300)
			},
			below: outcome{220, "bursty|the size is constant"},
			above: outcome{222, "bursty|both size and period"},
		},
		{
			name:   "bufferUnit",
			stream: func(v float64) *stream { return after(500).each(1, int(v)/4).clumps(10, 0, sizes(4), 30) },
			below:  outcome{640, "clumped"},
			above:  outcome{768, "bursty"},
		},
		{
			name:   "minPatternClumps, for a note",
			stream: func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(6), 50) },
			below:  outcome{2, ""},
			above:  outcome{3, "clumped"},
		},
		{
			// Periods of 1,000 and 1,105 ms differ by a tenth of their median.
			name:   "constantSpread, of the periods",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(20, 40), 1000, v) },
			below:  outcome{1100, "bursty|the period is constant"},
			above:  outcome{1110, "bursty|neither size nor period"},
		},
		{
			// Two periods in three must be within a fifth of the median, which is 200 ms.
			name:   "timerSlack",
			stream: func(v float64) *stream { return after(500).clumps(12, 0, sizes(9, 12), 120, 200, v) },
			below:  outcome{239, "bursty|http-no-delay"},
			above:  outcome{241, "bursty|no http-no-delay"},
		},
		{
			name:   "minBurstEvents, at a median of 2.5",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(v, 3), 150) },
			below:  outcome{2, "clumped"},
			above:  outcome{3, "bursty"},
		},
		{
			// Each clump takes 20 ms, and the median period is the shorter one.
			name:   "clumps that fill half of their period",
			stream: func(v float64) *stream { return after(500).clumps(10, 1, sizes(21), v, 100) },
			below:  outcome{39, ""},
			above:  outcome{41, "bursty"},
		},
		{
			name:   "periodFactor, for a burst in two parts",
			stream: func(v float64) *stream { return after(500).clumps(20, 0, sizes(20), v, 200) },
			below:  outcome{19, "bursty|40 events arrive"},
			above:  outcome{21, "bursty|20 events arrive"},
		},
		{
			name:   "EnoughGaps, for bursts in two parts",
			stream: func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(20), 15, 200) },
			below:  outcome{8, "bursty|20 events arrive"},
			above:  outcome{9, "bursty|40 events arrive"},
		},
		{
			name:   "maxServerClumpEvents, for a timer's hint",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(v-3, v+3), 40) },
			below:  outcome{8, "clumped|no TCP_NODELAY"},
			above:  outcome{9, "clumped|TCP_NODELAY"},
		},
		{
			name:   "steady events, for a timer's hint",
			stream: func(v float64) *stream { return after(500).clumps(10, 0, sizes(4, v), 40) },
			below:  outcome{5, "clumped|TCP_NODELAY"},
			above:  outcome{6, "clumped|no TCP_NODELAY"},
		},
	})
}

func TestStallThresholds(t *testing.T) {
	within := func(gaps int, usualGap float64) func(float64) *stream {
		return func(pause float64) *stream { return even(gaps, usualGap).gaps(pause).repeat(gaps, usualGap) }
	}
	batches := func(tokens, pause float64) *stream {
		return after(500).each(int(tokens), 200).repeat(30, 10).gaps(pause).repeat(30, 10)
	}
	checkBoundaries(t, []boundary{
		{
			name:   "noticeableGap",
			stream: within(30, 10),
			below:  outcome{245, ""},
			above:  outcome{255, "stall|255 ms of silence from 800 ms|the old pace resumed"},
		},
		{
			name:   "noticeableFirstGap",
			stream: func(v float64) *stream { return even(1, v).repeat(40, 10) },
			below:  outcome{345, ""},
			above:  outcome{355, "stall|no old pace|prefill"},
		},
		{
			name:   "largeEventTokens",
			stream: func(v float64) *stream { return batches(v, 500) },
			below:  outcome{2, "stall"},
			above:  outcome{3, ""},
		},
		{
			name:   "noticeableLargeEventGap",
			stream: func(v float64) *stream { return batches(3, v) },
			below:  outcome{595, ""},
			above:  outcome{605, "stall"},
		},
		{
			name:   "minStallFactor",
			stream: within(30, 100),
			below:  outcome{495, ""},
			above:  outcome{505, "stall"},
		},
		{
			name:   "maxStallFactor",
			stream: within(3, 10),
			below:  outcome{395, ""},
			above:  outcome{405, "stall"},
		},
		{
			name:   "EnoughGaps",
			stream: func(v float64) *stream { return even(3, 10).gaps(300).repeat(int(v)-4, 10) },
			below:  outcome{7, ""},
			above:  outcome{8, "stall"},
		},
		{
			// The upper decile is twice the median: σ = ln 2 / 1.282 × 1.3 = 0.703, and 20 × e^(0.703 × 4.265) = 401.
			name:   "streamsPerFalseStall",
			stream: func(v float64) *stream { return even(0, 0).repeat(16, 10, 20, 40).gaps(v).repeat(17, 10, 20, 40) },
			below:  outcome{397, ""},
			above:  outcome{405, "stall"},
		},
		{
			name: "stallPeriods",
			stream: func(v float64) *stream {
				return after(500).clumps(7, 0, sizes(3), 80, 80, v, 80, 80, 80)
			},
			below: outcome{395, "clumped"},
			above: outcome{405, "stall,clumped|the usual gap is 80.0 ms"},
		},
		{
			name:   "outlierFactor",
			stream: within(3, 1000),
			below:  outcome{3900, ""},
			above:  outcome{4100, "stall"},
		},
		{
			name:   "outlierMargin",
			stream: within(3, 100),
			below:  outcome{590, ""},
			above:  outcome{610, "stall"},
		},
		{
			name: "stallDecileFactor",
			stream: func(v float64) *stream {
				return even(0, 0).repeat(5, 10, 40, 150, 150).gaps(300, v).repeat(5, 10, 40, 150, 150)
			},
			below: outcome{890, ""},
			above: outcome{910, "stall"},
		},
		{
			name: "LongWait",
			stream: func(v float64) *stream {
				return even(0, 0).with(func(s *stream) { s.Ending = Ending{At: 500 + v, Abandoned: v, Idle: v} })
			},
			below: outcome{2900, ""},
			above: outcome{3100, "stall|the client gave up"},
		},
		{
			name:   "minResumedGaps",
			stream: func(v float64) *stream { return even(30, 20).gaps(2000).repeat(int(v), 20) },
			below:  outcome{2, "stall|too little"},
			above:  outcome{3, "stall|old pace"},
		},
		{
			name: "toolResultTime",
			stream: func(v float64) *stream {
				return within(20, 25)(100+v).ranTool(1000, 1100)
			},
			below: outcome{2900, "server-tool"},
			above: outcome{3100, "stall"},
		},
		{
			// The call's 100 tokens and its syntax take 2.5 s, and with so many tokens an event any gap may be 600 ms.
			name: "wholeCallFactor",
			stream: func(v float64) *stream {
				return even(30, 20).each(100, 900).gaps(v).in("tool").asWholeCall()
			},
			below: outcome{5550, ""},
			above: outcome{5650, "stall+catch-up|in a tool call|a parser"},
		},
		{
			name: "slowFinishTime",
			stream: func(v float64) *stream {
				return even(20, 20).with(func(s *stream) { s.Ending.BeforeFinish = Pause{At: 900 + v, Length: v} })
			},
			below: outcome{1950, ""},
			above: outcome{2050, "slow-finish|The output ended at 900 ms, and the stream finished 2.05 s later"},
		},
		{
			name: "slowFinishGaps",
			stream: func(v float64) *stream {
				return even(20, 1000).with(func(s *stream) { s.Ending.BeforeFinish = Pause{At: 20_500 + v, Length: v} })
			},
			below: outcome{3900, ""},
			above: outcome{4100, "slow-finish"},
		},
		{
			// Six times the upper decile is only 540 ms.
			name: "noticeableLargeEventGap, as the least limit by the decile",
			stream: func(v float64) *stream {
				return even(0, 0).repeat(5, 8, 25, 90, 90).gaps(300, v).repeat(5, 8, 25, 90, 90)
			},
			below: outcome{595, ""},
			above: outcome{605, "stall"},
		},
		{
			name: "other bytes in the last half of a silence",
			stream: func(v float64) *stream {
				return even(20, 20).with(func(s *stream) { s.Ending = Ending{At: 4900, Abandoned: 4000, Idle: v} })
			},
			below: outcome{1990, "stall|Other bytes kept coming"},
			above: outcome{2010, "stall|may have died"},
		},
	})
}

func TestBacklogThresholds(t *testing.T) {
	checkBoundaries(t, []boundary{
		{
			name:   "backlogWindowShare",
			stream: func(v float64) *stream { return even(30, 10).gaps(1000).together(v, 70).repeat(30, 10) },
			below:  outcome{95, "stall+catch-up"},
			above:  outcome{105, "stall"},
		},
		{
			name:   "backlogWindowGaps",
			stream: func(v float64) *stream { return even(30, 100).gaps(1000).together(v, 10).repeat(30, 100) },
			below:  outcome{290, "stall+catch-up"},
			above:  outcome{310, "stall"},
		},
		{
			name: "backlogShare",
			stream: func(v float64) *stream {
				return even(30, 10).together(1010, int(v)).repeat(30, 10)
			},
			below: outcome{50, "stall"},
			above: outcome{52, "stall+catch-up|a backlog of 51 tokens"},
		},
		{
			name:   "longBacklogTime",
			stream: func(v float64) *stream { return even(30, 100).together(60_000, int(v)).repeat(100, 100) },
			below:  outcome{20, "stall"},
			above:  outcome{22, "stall+catch-up"},
		},
		{
			name:   "finalBacklogFactor",
			stream: func(v float64) *stream { return even(30, 100).together(60_000, int(v)) },
			below:  outcome{7, "stall|too little"},
			above:  outcome{8, "stall+catch-up|no too little"},
		},
		{
			name: "heldStartEvents",
			stream: func(v float64) *stream {
				return after(1000).together(0, int(v)).repeat(60, 25)
			},
			below: outcome{11, ""},
			above: outcome{12, "stall+catch-up|12 tokens together after 1.00 s of waiting"},
		},
		{
			name: "heldStartFactor",
			stream: func(v float64) *stream {
				return after(1000).together(0, int(v)).repeat(30, 60, 0)
			},
			below: outcome{15, "clumped"},
			above: outcome{16, "stall+catch-up,clumped"},
		},
		{
			// 40 events take 1 s to generate.
			name:   "a wait that could have generated the held start",
			stream: func(v float64) *stream { return after(v).together(0, 40).repeat(60, 25) },
			below:  outcome{490, ""},
			above:  outcome{510, "stall+catch-up"},
		},
		{
			name:   "EnoughGaps, after a held start",
			stream: func(v float64) *stream { return after(1000).together(0, 12).repeat(int(v), 25) },
			below:  outcome{7, ""},
			above:  outcome{8, "stall+catch-up"},
		},
		{
			name:   "maxForwardingGap, in a held start",
			stream: func(v float64) *stream { return after(1000).gaps(0).repeat(11, v).repeat(60, 25) },
			below:  outcome{2.4, "stall+catch-up"},
			above:  outcome{2.6, ""},
		},
		{
			// The 12 events take 246 ms or 252 to generate.
			name:   "noticeableGap, for a held start",
			stream: func(v float64) *stream { return after(1000).together(0, 12).repeat(60, v) },
			below:  outcome{20.5, ""},
			above:  outcome{21, "stall+catch-up"},
		},
		{
			name:   "EnoughGaps, before a final backlog",
			stream: func(v float64) *stream { return even(int(v), 200).together(200, 20) },
			below:  outcome{7, ""},
			above:  outcome{8, "falling-behind"},
		},
		{
			name:   "maxServerClumpEvents, in a final backlog",
			stream: func(v float64) *stream { return even(30, 200).together(200, int(v)) },
			below:  outcome{8, ""},
			above:  outcome{9, "falling-behind"},
		},
		{
			name:   "maxForwardingGap, in a final backlog",
			stream: func(v float64) *stream { return even(30, 200).gaps(200).repeat(19, v) },
			below:  outcome{2.4, "falling-behind"},
			above:  outcome{2.6, ""},
		},
		{
			// Nine events take 1,080 ms to generate, which is 8 × (120 + 8 × 1.875).
			name:   "finalBacklogFactor, with no pause",
			stream: func(v float64) *stream { return even(30, 120).gaps(120).repeat(8, v) },
			below:  outcome{1.8, "falling-behind"},
			above:  outcome{1.95, ""},
		},
		{
			name:   "finalBacklogFactor, between the parts of a backlog",
			stream: func(v float64) *stream { return even(20, 200).together(200, 30).together(v, 30) },
			below:  outcome{24, "falling-behind|the last 60 of"},
			above:  outcome{26, "falling-behind|the last 30 of"},
		},
	})
}

func TestPaceThresholds(t *testing.T) {
	stamped := func(gaps int, span float64) *stream {
		return even(gaps, 100).with(func(s *stream) { s.Server.StampedSpan = span })
	}
	checkBoundaries(t, []boundary{
		{
			name:   "minSlowStretchGaps",
			stream: func(v float64) *stream { return even(int(v), 400).repeat(100, 20) },
			below:  outcome{5, "stall|5 stalls"},
			above:  outcome{6, "speedup|from 400 ms to 20.0 ms"},
		},
		{
			name:   "slowStretchShare",
			stream: func(v float64) *stream { return even(2, 400).repeat(int(v), 20).repeat(4, 400).repeat(100, 20) },
			below:  outcome{2, "speedup"},
			above:  outcome{3, "stall"},
		},
		{
			name:   "slowStretchFactor",
			stream: func(v float64) *stream { return even(100, 20).gaps(400).repeat(6, v) },
			below:  outcome{58, "stall"},
			above:  outcome{62, "slowdown|from then on"},
		},
		{
			name:   "minPaceChangeGaps",
			stream: func(v float64) *stream { return even(16, 20).repeat(int(v)-16, 60) },
			below:  outcome{31, ""},
			above:  outcome{32, "slowdown|3.0 times as long"},
		},
		{
			name:   "slowdownFactor",
			stream: func(v float64) *stream { return even(40, 20).repeat(40, v) },
			below:  outcome{31, ""},
			above:  outcome{33, "slowdown"},
		},
		{
			name:   "noticeableTimePerToken",
			stream: func(v float64) *stream { return even(40, 4).repeat(40, v) },
			below:  outcome{9.9, ""},
			above:  outcome{10.1, "slowdown"},
		},
		{
			// The quarters differ by ln 2, with a standard error of ln v × √(2/15). That is 4.5 errors at v = 1.525.
			name:   "slowdownStandardErrors",
			stream: func(v float64) *stream { return even(0, 0).repeat(16, 40*v, 40/v).repeat(16, 80*v, 80/v) },
			below:  outcome{1.5, "slowdown"},
			above:  outcome{1.55, ""},
		},
		{
			// The first 3 s hold 62 tokens or 58, at 48.4 or 51.7 ms each.
			name: "slowStartTime and speedupFactor",
			stream: func(v float64) *stream {
				return even(int(v), 100).repeat(200, 20)
			},
			below: outcome{22, ""},
			above: outcome{23, "speedup|51.7 ms until 3.50 s and 20.0 ms at the end, 2.6 times as fast"},
		},
		{
			name:   "behindTime",
			stream: func(v float64) *stream { return stamped(30, 3000-v) },
			below:  outcome{950, ""},
			above:  outcome{1050, "falling-behind|1.05 s behind the server"},
		},
		{
			name:   "behindShare",
			stream: func(v float64) *stream { return stamped(100, 10_000-v) },
			below:  outcome{1900, ""},
			above:  outcome{2100, "falling-behind"},
		},
		{
			name:   "behindTime, by the final backlog",
			stream: func(v float64) *stream { return even(30, 100).together(100, int(v)) },
			below:  outcome{9, ""},
			above:  outcome{11, "falling-behind|the last 11 of 42 chunks"},
		},
		{
			name: "slowdownFactor, for the period of clumps",
			stream: func(v float64) *stream {
				return after(500).clumps(30, 0, sizes(6), 28).gaps(v).clumps(30, 0, sizes(2), v)
			},
			below: outcome{44, "clumped"},
			above: outcome{46, "slowdown,clumped"},
		},
		{
			name:   "minPaceChangeGaps, for a speedup",
			stream: func(v float64) *stream { return even(16, 200).repeat(int(v)-16, 50) },
			below:  outcome{31, ""},
			above:  outcome{32, "speedup"},
		},
		{
			// The first four fifths of the gaps take 2,976 ms or 3,040.
			name:   "slowStartTime",
			stream: func(v float64) *stream { return even(32, v).repeat(8, 20) },
			below:  outcome{93, ""},
			above:  outcome{95, "speedup|20.0 ms at the end"},
		},
		{
			// Five gaps fill slowStartTime, and the start is measured over eight all the same.
			name:   "speedupFactor, over EnoughGaps",
			stream: func(v float64) *stream { return even(8, 700).repeat(32, v) },
			below:  outcome{275, "speedup|700 ms until 6.10 s"},
			above:  outcome{285, ""},
		},
	})
}

func TestObserverThresholds(t *testing.T) {
	late := func(s *stream, count, lag float64) *stream {
		for i := range int(count) {
			s.Arrivals[i].Lag = lag
		}
		return s
	}
	checkBoundaries(t, []boundary{
		{
			name: "lagShare",
			stream: func(v float64) *stream {
				return even(30, 20).gaps(1000).with(func(s *stream) { s.last().Lag = v }).repeat(30, 20)
			},
			below: outcome{490, "stall"},
			above: outcome{510, "observer-lag|could explain a pause"},
		},
		{
			name:   "maxOrdinaryLag",
			stream: func(v float64) *stream { return late(even(19, 5), 20, v) },
			below:  outcome{9, ""},
			above:  outcome{11, "observer-lag"},
		},
		{
			name:   "minLateArrivals",
			stream: func(v float64) *stream { return late(even(19, 20), v, 50) },
			below:  outcome{2, ""},
			above:  outcome{3, "observer-lag"},
		},
		{
			name:   "lateArrivalShare",
			stream: func(v float64) *stream { return late(even(99, 20), v, 50) },
			below:  outcome{9, ""},
			above:  outcome{10, "observer-lag"},
		},
		{
			// The 12 events take 300 ms to generate.
			name:   "lagShare, for a held start",
			stream: func(v float64) *stream { return late(after(1000).together(0, 12).repeat(60, 25), 1, v) },
			below:  outcome{145, "stall+catch-up"},
			above:  outcome{155, "observer-lag|the first events arriving together"},
		},
		{
			// The first arrival has no gap before it, so the lag explains 5 of the 10 gaps or 6.
			name:   "lag before over half of the clumps",
			stream: func(v float64) *stream { return late(after(500).clumps(11, 0, sizes(4), 200), v, 100) },
			below:  outcome{6, "bursty"},
			above:  outcome{7, "observer-lag|could explain the clumps"},
		},
		{
			name: "events a read, by the kernel's clock",
			stream: func(v float64) *stream {
				s := even(30, 20).together(1000, int(v))
				s.last().Lag, s.Clock.Kernel = 900, true
				return s.repeat(30, 20)
			},
			below: outcome{1, "stall"},
			above: outcome{2, "observer-lag"},
		},
	})
}

func TestWaitAndCountThresholds(t *testing.T) {
	of := func(wait float64, change func(*stream)) *stream {
		return after(wait).gaps(0).repeat(9, 20).with(change)
	}
	counted := func(estimate, server float64) *stream {
		counts := Counts{Server: ServerCount{Estimate: int(estimate), Tokens: int(server)}}
		return &stream{Evidence: Evidence{Counts: counts}}
	}
	batches := func(events, tokens float64) *stream {
		n := int(events)
		counts := Counts{OutputEvents: n, WindowEvents: n, MultiTokenEvents: n, WindowTokens: int(tokens)}
		return &stream{Evidence: Evidence{Counts: counts}}
	}
	checkBoundaries(t, []boundary{
		{
			name:   "largeWaitShare",
			stream: func(v float64) *stream { return of(1000, func(s *stream) { s.Server.Queue = v }) },
			below:  outcome{290, ""},
			above:  outcome{310, "queued"},
		},
		{
			name:   "minWaitPart",
			stream: func(v float64) *stream { return of(200, func(s *stream) { s.Wait.TLS = v }) },
			below:  outcome{95, ""},
			above:  outcome{105, "slow-connect"},
		},
		{
			name:   "minModelLoadTime",
			stream: func(v float64) *stream { return of(500, func(s *stream) { s.Server.Load = v }) },
			below:  outcome{245, ""},
			above:  outcome{255, "cold-start"},
		},
		{
			name:   "emptyLeadShare",
			stream: func(v float64) *stream { return of(1000, func(s *stream) { s.Wait.EmptyLead = v }) },
			below:  outcome{195, ""},
			above:  outcome{205, "empty-reasoning"},
		},
		{
			name: "a tool's share of the wait",
			stream: func(v float64) *stream {
				return of(4000, func(s *stream) { s.Activities = []Activity{{"compaction", 100, 100 + v}} })
			},
			below: outcome{1150, ""},
			above: outcome{1250, "server-tool|1.25 s of a wait of 4.00 s went to compaction"},
		},
		{
			name:   "minBatchedEvents",
			stream: func(v float64) *stream { return batches(v, 30) },
			below:  outcome{2, ""},
			above:  outcome{3, "batched"},
		},
		{
			name:   "minBatchedTokens",
			stream: func(v float64) *stream { return batches(100, v) },
			below:  outcome{149, ""},
			above:  outcome{150, "batched"},
		},
		{
			name:   "mismatchFactor",
			stream: func(v float64) *stream { return counted(100, v) },
			below:  outcome{174, ""},
			above:  outcome{175, "count-mismatch"},
		},
		{
			name:   "MismatchTokens",
			stream: func(v float64) *stream { return counted(10, v) },
			below:  outcome{24, ""},
			above:  outcome{25, "count-mismatch"},
		},
		{
			name:   "minWaitPart, in a queue",
			stream: func(v float64) *stream { return of(200, func(s *stream) { s.Server.Queue = v }) },
			below:  outcome{95, ""},
			above:  outcome{105, "queued"},
		},
		{
			name:   "minWaitPart, after an empty event",
			stream: func(v float64) *stream { return of(200, func(s *stream) { s.Wait.EmptyLead = v }) },
			below:  outcome{95, ""},
			above:  outcome{105, "empty-reasoning"},
		},
		{
			name:   "noticeableGap, for a tool in the wait",
			stream: func(v float64) *stream { return even(9, 20).ranTool(100, 100+v) },
			below:  outcome{245, ""},
			above:  outcome{255, "server-tool"},
		},
		{
			name: "noticeableGap, for a tool after the output",
			stream: func(v float64) *stream {
				return even(10, 20).ranTool(700, 700+v).with(func(s *stream) { s.Ending.At = 1000 })
			},
			below: outcome{245, ""},
			above: outcome{255, "server-tool"},
		},
		{
			name: "half of the events hold several tokens",
			stream: func(v float64) *stream {
				return batches(100, 300).with(func(s *stream) { s.Counts.MultiTokenEvents = int(v) })
			},
			below: outcome{50, ""},
			above: outcome{51, "batched"},
		},
	})
}

func TestThresholdsOfHoldClues(t *testing.T) {
	held := func(wait float64) *stream { return after(wait).together(0, 10) }
	checkBoundaries(t, []boundary{
		{
			name:   "minNagleDelay",
			stream: held,
			below:  outcome{34, "buffered|no TCP_NODELAY"},
			above:  outcome{36, "buffered|TCP_NODELAY"},
		},
		{
			name:   "maxNagleDelay",
			stream: held,
			below:  outcome{49, "buffered|TCP_NODELAY"},
			above:  outcome{51, "buffered|no TCP_NODELAY"},
		},
		{
			name:   "minHAProxyDelay",
			stream: held,
			below:  outcome{194, "buffered|no http-no-delay"},
			above:  outcome{196, "buffered|http-no-delay"},
		},
		{
			name:   "maxHAProxyDelay",
			stream: held,
			below:  outcome{244, "buffered|http-no-delay"},
			above:  outcome{246, "buffered|no http-no-delay"},
		},
		{
			name: "minNginxBufferBytes",
			stream: func(v float64) *stream {
				return after(3000).each(1, int(v)/20).together(0, 20)
			},
			below: outcome{3680, "buffered|no nginx"},
			above: outcome{3720, "buffered|If it is nginx, set proxy_buffering off"},
		},
		{
			name:   "minNginxBufferBytes, for bursts",
			stream: func(v float64) *stream { return after(500).each(1, int(v)/20).clumps(10, 0, sizes(20), 300, 500) },
			below:  outcome{3680, "bursty|If it is Python|no If it is Go"},
			above:  outcome{3720, "bursty|If it is nginx|If it is Go|no Python"},
		},
	})
}

func TestWhatAReaderNotices(t *testing.T) {
	for _, c := range []struct {
		longest, upperQuartile float64
		batched, want          bool
	}{
		{345, 20, false, false}, {355, 20, false, true}, {590, 200, false, false}, {610, 200, false, true},
		{345, 300, true, false}, {355, 300, true, true},
	} {
		if got := IsNoticed(c.longest, c.upperQuartile, c.batched); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
