package diagnose

import (
	"fmt"
	"testing"
)

// An edge is a stream with one number left open, and what it gets with that number on either side of a threshold.
type edge struct {
	threshold string
	stream    func(v float64) *stream
	under     float64
	wantUnder string
	over      float64
	wantOver  string
}

func checkEdges(t *testing.T, edges []edge) {
	t.Helper()
	for _, e := range edges {
		e.stream(e.under).expect(t, fmt.Sprint(e.threshold, " at ", e.under), e.wantUnder)
		e.stream(e.over).expect(t, fmt.Sprint(e.threshold, " at ", e.over), e.wantOver)
	}
}

func sizes(events ...float64) []int {
	whole := make([]int, len(events))
	for i, n := range events {
		whole[i] = int(n)
	}
	return whole
}

func TestHoldThresholds(t *testing.T) {
	oneEvent := func(wait, tokens float64) *stream { return after(wait).each(int(tokens), 900).gaps(0) }
	// The shortest run with nine tenths of these 41 events has 37, and takes 9 ms.
	quick := func(wait float64) *stream { return after(wait).gaps(0).repeat(40, 0.25) }
	checkEdges(t, []edge{
		{"heldTokenShare", func(v float64) *stream { return after(100).together(0, int(v)).together(3000, 100-int(v)) }, 10, "buffered", 11, "bursty"},
		{"minStreamingGaps", func(v float64) *stream { return even(int(v), 25).together(3000, 100) }, 2, "buffered", 3, "stall+catch-up"},
		{"minHeldEvents", func(v float64) *stream { return after(900).together(0, int(v)) }, 7, "", 8, "buffered|8 of 8 output events arrived at one instant"},
		{"minHeldLargeEvents", func(v float64) *stream { return after(900).each(30, 200).together(0, int(v)) }, 2, "", 3, "buffered"},
		{"minHeldTokens", func(v float64) *stream { return after(900).each(int(v), 200).together(0, 3) }, 16, "", 17, "buffered"},
		{"instantGap", func(v float64) *stream { return after(900).gaps(0).repeat(19, v) }, 0.29, "buffered|no looks the same", 0.31, ""},
		// 40 events may take 39 × 1.5 = 58.5 ms.
		{"instantGapOverNetwork", func(v float64) *stream { return after(2000).clumps(4, 0, sizes(10), v) }, 19, "buffered", 20, "bursty"},
		{"sharedReadShare", func(v float64) *stream { return after(2000).clumps(12, 0, sizes(v), 3) }, 3, "", 4, "buffered"},
		{"heldWaitFactor", quick, 70, "", 74, "buffered"},
		{"minHeldWait", func(v float64) *stream { return after(v).together(0, 20) }, 19, "", 21, "buffered"},
		{"minHeldEventsWithoutWait", func(v float64) *stream { return after(0).together(0, int(v)) }, 19, "", 20, "buffered|no of waiting"},
		{"longReplyTokens", func(v float64) *stream { return oneEvent(9000, v) }, 99, "", 100, "buffered|One event held 100 tokens|behind a queue looks the same"},
		{"longReplyWait", func(v float64) *stream { return oneEvent(v, 200) }, 3900, "", 4100, "buffered"},
		// 180 of 200 events take 358 ms, which is 5% of 7,160.
		{"quickDeliveryShare", func(v float64) *stream { return after(v).gaps(0).repeat(199, 2) }, 7000, "", 7300, "buffered"},
		{"quickTimePerToken", func(v float64) *stream { return after(60_000).gaps(0).repeat(100, v) }, 6.4, "buffered", 6.7, ""},
		{"explainedWaitShare", func(v float64) *stream {
			return oneEvent(10_000, 200).with(func(s *stream) { s.Server.Prefill = v })
		}, 7900, "buffered", 8100, ""},
		{"explainedDecodeFactor", func(v float64) *stream {
			return after(400).gaps(0).repeat(160, 0.25).with(func(s *stream) { s.Server.Decode = v }) // 145 events take 36 ms
		}, 71, "", 73, "buffered"},
		{"maxShortClumpTime, as the server's time", func(v float64) *stream {
			return after(180).together(0, 10).with(func(s *stream) { s.Server.Decode = v })
		}, 29, "", 31, "buffered"},
		{"maxUnexplainedWait", func(v float64) *stream {
			return after(9000).together(0, 40).with(func(s *stream) { s.Server.Prefill = 9000 - v })
		}, 950, "", 1050, "buffered"},
		// 12 tokens of 250 would have taken 960 ms of the 20 s.
		{"maxUnexplainedWait, after hidden reasoning", func(v float64) *stream {
			return after(20_000).together(0, 12).with(func(s *stream) { s.Counts.HasHiddenReasoning, s.Counts.Output = true, int(v) })
		}, 230, "buffered,hidden-reasoning", 250, "hidden-reasoning"},
		{"explainedDecodeShare", func(v float64) *stream {
			return after(1000).together(0, 20).with(func(s *stream) { s.Server.Decode = v })
		}, 95, "", 105, "buffered"},
		{"as many hidden tokens as visible", func(v float64) *stream {
			return oneEvent(9000, 200).with(func(s *stream) { s.Counts.HasHiddenReasoning, s.Counts.Output = true, 200+int(v) })
		}, 199, "buffered,hidden-reasoning", 200, "hidden-reasoning"},
	})
}

func TestClumpThresholds(t *testing.T) {
	checkEdges(t, []edge{
		{"noticeablePeriod", func(v float64) *stream { return after(500).clumps(12, 0, sizes(3, 5, 4), v) }, 88, "clumped", 92, "bursty"},
		{"maxGapInClump", func(v float64) *stream { return after(500).repeat(10, 45, 0, 0, v) }, 4.9, "clumped|4 events arrive", 5.1, ""},
		// Five events every 20 ms are 3.9 ms apart on average.
		{"maxGapInClumpShare", func(v float64) *stream { return after(500).repeat(20, 20-v, 0, 0, 0, v) }, 1.8, "clumped|5 events arrive", 2.1, ""},
		{"maxForwardingGap", func(v float64) *stream { return after(500).clumps(10, v, sizes(5), 200) }, 2.4, "bursty", 2.6, ""},
		{"minPatternClumps", func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(4), 200) }, 2, "", 3, "bursty"},
		{"minPatternShare", func(v float64) *stream { return after(500).clumps(6, 0, sizes(7), 30).repeat(int(v), 30) }, 14, "clumped", 15, ""},
		{"minMeanClumpEvents", func(v float64) *stream { return after(500).clumps(int(v), 0, sizes(2), 30).repeat(20-int(v), 30) }, 11, "", 12, "clumped"},
		{"largeClumpEvents", func(v float64) *stream { return after(500).clumps(2, 0, sizes(v), 500) }, 5, "", 6, "bursty|too few bursts"},
		{"periodFactor", func(v float64) *stream { return after(500).clumps(10, 2, sizes(3), v) }, 19.5, "", 20.5, "clumped"},
		{"clockErrorTicks", func(v float64) *stream {
			return after(500).clumps(10, 0, sizes(4), v).with(func(s *stream) { s.Clock.Tick = 50 })
		}, 100, "", 101, "bursty"},
		{"maxShortClumpTime", func(v float64) *stream { return after(500).clumps(2, 1, sizes(v), 500) }, 30, "bursty", 33, "stall"},
		{"minLongClumps", func(v float64) *stream { return after(500).clumps(int(v), 1.5, sizes(40), 400) }, 3, "stall", 4, "bursty"},
		{"three long clumps, by their beat", func(v float64) *stream { return after(500).clumps(3, 1.5, sizes(41), v) }, 590, "stall", 610, "bursty"},
		{"pairs, by their beat", func(v float64) *stream { return after(500).clumps(10, 0, sizes(2), v) }, 245, "clumped", 255, "bursty"},
		// Sizes of 40 and 66 differ by half of their median.
		{"regularSpread", func(v float64) *stream { return after(500).clumps(6, 1.5, sizes(40, v), 500, 1200) }, 64, "bursty", 70, "stall"},
		{"minBurstEvents", func(v float64) *stream { return after(500).clumps(10, 0, sizes(v), 150) }, 2, "clumped", 3, "bursty"},
		{"maxServerClumpEvents", func(v float64) *stream { return after(500).clumps(10, 0, sizes(v), 30) }, 8, "clumped", 9, "bursty"},
		{"minReportedPeriod", func(v float64) *stream { return after(500).clumps(10, 0, sizes(3), v) }, 15, "", 17, "clumped"},
		{"constantSpread", func(v float64) *stream {
			return after(500).clumps(10, 0, sizes(60, v), 300, 500)
		}, 66, "bursty|the size is constant", 67, "bursty|neither size nor period"},
		// Sizes of 20 and 21 vary by 2.4%, which is three times 0.81%.
		{"timerSteadiness", func(v float64) *stream {
			return after(500).clumps(10, 0, sizes(20, 21), 1000-v, 1000+v)
		}, 7, "bursty|the period is constant", 9, "bursty|about 4 KB each time: the size is constant"},
		{"powerOfTwoSlack", func(v float64) *stream {
			return after(500).each(1, int(v)).clumps(10, 0, sizes(20), 300)
		}, 220, "bursty|the size is constant", 222, "bursty|both size and period"},
		{"bufferUnit", func(v float64) *stream { return after(500).each(1, int(v)/4).clumps(10, 0, sizes(4), 30) }, 640, "clumped", 768, "bursty"},
	})
}

func TestStallThresholds(t *testing.T) {
	within := func(gaps int, usualGap float64) func(float64) *stream {
		return func(pause float64) *stream { return even(gaps, usualGap).gaps(pause).repeat(gaps, usualGap) }
	}
	batches := func(tokens, pause float64) *stream {
		return after(500).each(int(tokens), 200).repeat(30, 10).gaps(pause).repeat(30, 10)
	}
	checkEdges(t, []edge{
		{"noticeableGap", within(30, 10), 245, "", 255, "stall|255 ms of silence from 800 ms|the old pace resumed"},
		{"noticeableFirstGap", func(v float64) *stream { return even(1, v).repeat(40, 10) }, 345, "", 355, "stall|no old pace|prefill"},
		{"largeEventTokens", func(v float64) *stream { return batches(v, 500) }, 2, "stall", 3, ""},
		{"noticeableLargeEventGap", func(v float64) *stream { return batches(3, v) }, 595, "", 605, "stall"},
		{"minStallFactor", within(30, 100), 495, "", 505, "stall"},
		{"maxStallFactor", within(3, 10), 395, "", 405, "stall"},
		{"EnoughGaps", func(v float64) *stream { return even(3, 10).gaps(300).repeat(int(v)-4, 10) }, 7, "", 8, "stall"},
		// The upper decile is twice the median: σ = ln 2 / 1.282 × 1.3 = 0.703, and 20 × e^(0.703 × 4.265) = 401.
		{"streamsPerFalseStall", func(v float64) *stream { return even(0, 0).repeat(16, 10, 20, 40).gaps(v).repeat(17, 10, 20, 40) }, 397, "", 405, "stall"},
		{"stallPeriods", func(v float64) *stream {
			return after(500).clumps(7, 0, sizes(3), 80, 80, v, 80, 80, 80)
		}, 395, "clumped", 405, "stall,clumped|the usual gap is 80.0 ms"},
		{"outlierFactor", within(3, 1000), 3900, "", 4100, "stall"},
		{"outlierMargin", within(3, 100), 590, "", 610, "stall"},
		{"stallDecileFactor", func(v float64) *stream {
			return even(0, 0).repeat(5, 10, 40, 150, 150).gaps(300, v).repeat(5, 10, 40, 150, 150)
		}, 890, "", 910, "stall"},
		{"LongWait", func(v float64) *stream {
			return even(0, 0).with(func(s *stream) { s.Ending = Ending{At: 500 + v, Abandoned: v, Idle: v} })
		}, 2900, "", 3100, "stall|the client gave up"},
		{"minResumedGaps", func(v float64) *stream { return even(30, 20).gaps(2000).repeat(int(v), 20) }, 2, "stall|too little", 3, "stall|old pace"},
		{"toolResultTime", func(v float64) *stream {
			return within(20, 25)(100 + v).with(func(s *stream) { s.Activities = []Activity{{"web_search", 1000, 1100}} })
		}, 2900, "server-tool", 3100, "stall"},
		// The call's 100 tokens take 2 s to generate, and with so many tokens an event any gap may be 600 ms.
		{"wholeCallFactor", func(v float64) *stream {
			return even(30, 20).each(100, 900).gaps(v).with(func(s *stream) { s.last().WholeCalls, s.last().Channel = true, "tool" })
		}, 4550, "", 4650, "stall+catch-up|in a tool call|a parser"},
		{"slowFinishTime", func(v float64) *stream {
			return even(20, 20).with(func(s *stream) { s.Ending.BeforeFinish = Pause{At: 900 + v, Length: v} })
		}, 1950, "", 2050, "slow-finish|The output ended at 900 ms, and the stream finished 2.05 s later"},
		{"slowFinishGaps", func(v float64) *stream {
			return even(20, 1000).with(func(s *stream) { s.Ending.BeforeFinish = Pause{At: 20_500 + v, Length: v} })
		}, 3900, "", 4100, "slow-finish"},
	})
}

func TestBacklogThresholds(t *testing.T) {
	checkEdges(t, []edge{
		{"backlogWindowShare", func(v float64) *stream { return even(30, 10).gaps(1000).together(v, 70).repeat(30, 10) }, 95, "stall+catch-up", 105, "stall"},
		{"backlogWindowGaps", func(v float64) *stream { return even(30, 100).gaps(1000).together(v, 10).repeat(30, 100) }, 290, "stall+catch-up", 310, "stall"},
		{"backlogShare", func(v float64) *stream {
			return even(30, 10).together(1010, int(v)).repeat(30, 10)
		}, 50, "stall", 52, "stall+catch-up|a backlog of 51 tokens"},
		{"longBacklogTime", func(v float64) *stream { return even(30, 100).together(60_000, int(v)).repeat(100, 100) }, 20, "stall", 22, "stall+catch-up"},
		{"finalBacklogFactor", func(v float64) *stream { return even(30, 100).together(60_000, int(v)) }, 7, "stall|too little", 8, "stall+catch-up|no too little"},
		{"heldStartEvents", func(v float64) *stream {
			return after(1000).together(0, int(v)).repeat(60, 25)
		}, 11, "", 12, "stall+catch-up|12 tokens together after 1.00 s of waiting"},
		{"heldStartFactor", func(v float64) *stream {
			return after(1000).together(0, int(v)).repeat(30, 60, 0)
		}, 15, "clumped", 16, "stall+catch-up,clumped"},
		// 40 events take 1 s to generate.
		{"a wait that could have made the opening", func(v float64) *stream { return after(v).together(0, 40).repeat(60, 25) }, 490, "", 510, "stall+catch-up"},
	})
}

func TestPaceThresholds(t *testing.T) {
	stamped := func(gaps int, span float64) *stream {
		return even(gaps, 100).with(func(s *stream) { s.Server.StampedSpan = span })
	}
	checkEdges(t, []edge{
		{"minSlowStretchGaps", func(v float64) *stream { return even(int(v), 400).repeat(100, 20) }, 5, "stall|5 stalls", 6, "speedup|from 400 ms to 20.0 ms"},
		{"slowStretchShare", func(v float64) *stream { return even(2, 400).repeat(int(v), 20).repeat(4, 400).repeat(100, 20) }, 2, "speedup", 3, "stall"},
		{"slowStretchFactor", func(v float64) *stream { return even(100, 20).gaps(400).repeat(6, v) }, 58, "stall", 62, "slowdown|from then on"},
		{"minPaceChangeGaps", func(v float64) *stream { return even(16, 20).repeat(int(v)-16, 60) }, 31, "", 32, "slowdown|3.0 times as long"},
		{"slowdownFactor", func(v float64) *stream { return even(40, 20).repeat(40, v) }, 31, "", 33, "slowdown"},
		{"noticeableTimePerToken", func(v float64) *stream { return even(40, 4).repeat(40, v) }, 9.9, "", 10.1, "slowdown"},
		// The quarters differ by ln 2, with a standard error of ln v × √(2/15). That is 4.5 errors at v = 1.525.
		{"slowdownStandardErrors", func(v float64) *stream { return even(0, 0).repeat(16, 40*v, 40/v).repeat(16, 80*v, 80/v) }, 1.5, "slowdown", 1.55, ""},
		// The first 3 s hold 62 tokens or 58, at 48.4 or 51.7 ms each.
		{"slowStartTime and speedupFactor", func(v float64) *stream {
			return even(int(v), 100).repeat(200, 20)
		}, 22, "", 23, "speedup|51.7 ms until 3.50 s and 20.0 ms at the end, 2.6 times as fast"},
		{"behindTime", func(v float64) *stream { return stamped(30, 3000-v) }, 950, "", 1050, "falling-behind|1.05 s behind the server"},
		{"behindShare", func(v float64) *stream { return stamped(100, 10_000-v) }, 1900, "", 2100, "falling-behind"},
		{"behindTime, by what lands at the end", func(v float64) *stream { return even(30, 100).together(100, int(v)) }, 9, "", 11, "falling-behind|the last 11 of 42 chunks"},
	})
}

func TestObserverThresholds(t *testing.T) {
	late := func(s *stream, count, lag float64) *stream {
		for i := range int(count) {
			s.Arrivals[i].Lag = lag
		}
		return s
	}
	checkEdges(t, []edge{
		{"lagShare", func(v float64) *stream {
			return even(30, 20).gaps(1000).with(func(s *stream) { s.last().Lag = v }).repeat(30, 20)
		}, 490, "stall", 510, "observer-lag|could explain a pause"},
		{"maxOrdinaryLag", func(v float64) *stream { return late(even(19, 5), 20, v) }, 9, "", 11, "observer-lag"},
		{"minLateArrivals", func(v float64) *stream { return late(even(19, 20), v, 50) }, 2, "", 3, "observer-lag"},
		{"lateArrivalShare", func(v float64) *stream { return late(even(99, 20), v, 50) }, 9, "", 10, "observer-lag"},
	})
}

func TestWaitAndCountThresholds(t *testing.T) {
	of := func(wait float64, change func(*stream)) *stream {
		return after(wait).gaps(0).repeat(9, 20).with(change)
	}
	counted := func(estimate, server float64) *stream {
		return &stream{Evidence: Evidence{Counts: Counts{HasUncheckedServerCount: true, WindowEstimate: int(estimate), WindowTokens: int(server)}}}
	}
	batches := func(events, tokens float64) *stream {
		n := int(events)
		return &stream{Evidence: Evidence{Counts: Counts{OutputEvents: n, WindowEvents: n, MultiTokenEvents: n, WindowTokens: int(tokens)}}}
	}
	checkEdges(t, []edge{
		{"largeWaitShare", func(v float64) *stream { return of(1000, func(s *stream) { s.Server.Queue = v }) }, 290, "", 310, "queued"},
		{"minWaitPart", func(v float64) *stream { return of(200, func(s *stream) { s.Wait.TLS = v }) }, 95, "", 105, "slow-connect"},
		{"minModelLoadTime", func(v float64) *stream { return of(500, func(s *stream) { s.Server.Load = v }) }, 245, "", 255, "cold-start"},
		{"emptyLeadShare", func(v float64) *stream { return of(1000, func(s *stream) { s.Wait.EmptyLead = v }) }, 195, "", 205, "empty-reasoning"},
		{"a tool's share of the wait", func(v float64) *stream {
			return of(4000, func(s *stream) { s.Activities = []Activity{{"compaction", 100, 100 + v}} })
		}, 1150, "", 1250, "server-tool|1.25 s of a wait of 4.00 s went to compaction"},
		{"minBatchedEvents", func(v float64) *stream { return batches(v, 30) }, 2, "", 3, "batched"},
		{"minBatchedTokens", func(v float64) *stream { return batches(100, v) }, 149, "", 150, "batched"},
		{"mismatchFactor", func(v float64) *stream { return counted(100, v) }, 174, "", 175, "count-mismatch"},
		{"mismatchTokens", func(v float64) *stream { return counted(10, v) }, 24, "", 25, "count-mismatch"},
	})
}

func TestSignatureThresholds(t *testing.T) {
	held := func(wait float64) *stream { return after(wait).together(0, 10) }
	checkEdges(t, []edge{
		{"minNagleDelay", held, 34, "buffered|no TCP_NODELAY", 36, "buffered|TCP_NODELAY"},
		{"maxNagleDelay", held, 49, "buffered|TCP_NODELAY", 51, "buffered|no TCP_NODELAY"},
		{"minHAProxyDelay", held, 194, "buffered|no http-no-delay", 196, "buffered|http-no-delay"},
		{"maxHAProxyDelay", held, 244, "buffered|http-no-delay", 246, "buffered|no http-no-delay"},
		{"minNginxBufferBytes", func(v float64) *stream {
			return after(3000).each(1, int(v)/20).together(0, 20)
		}, 3680, "buffered|no nginx", 3720, "buffered|If it is nginx, set proxy_buffering off"},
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
