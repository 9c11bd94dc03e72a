package diagnose

// This file holds the thresholds of the findings, each with what it separates and why. Times are in milliseconds.
// A gap is the time between two output events, and the usual gap is the median one.

// What a person who reads the reply notices.
const (
	// noticeableGap separates the gaps of a healthy stream from those that may be stalls.
	// Healthy streams from hosted vendors have gaps up to about this long.
	noticeableGap = 250
	// noticeableFirstGap takes the place of noticeableGap for the gap after the first token. Some vendors send that
	// token ahead of the rest, by 200 ms and now and then by more.
	noticeableFirstGap = 350
	// largeEventTokens is the mean number of tokens an event from which a stream is allowed longer gaps.
	// A vendor that sends so many at a time also varies its gaps more.
	largeEventTokens = 3
	// noticeableLargeEventGap takes the place of noticeableGap in a stream with largeEventTokens an event.
	// Healthy streams of that kind have gaps up to about this long.
	noticeableLargeEventGap = 600
	// noticeableTimePerToken is the time per token below which a slowdown is not reported, because the text still
	// comes far faster than anyone reads.
	noticeableTimePerToken = 10
	// feltTimePerToken is the time per token from which a slowdown is a problem and not a note. It is 20 tokens a
	// second, at which someone who skims the reply catches up with it.
	feltTimePerToken = 50
	// noticeablePeriod is the time between clumps of events from which a person sees the text come in pieces.
	// Clumps with a shorter period look like an even stream.
	noticeablePeriod = 90
	// unevenFactor is how many times the upper quartile a noticeable gap must be for its stream to be called uneven.
	// It separates a stream with one long gap from a stream that is slow throughout.
	unevenFactor = 3

	// EnoughGaps is the number of gaps that it takes to show their spread. With fewer, the lack of a finding does not
	// mean that a stream is smooth.
	EnoughGaps = 8
	// LongWait is the time to the first token from which a verdict mentions it. It is also the longest silence that is
	// no stall in a stream that has no gaps to compare it with.
	LongWait = 3000
)

// A reply that was held back and then came all at once.
const (
	// heldTokenShare is the share of a reply's tokens that must come together for the reply to count as held.
	// It is under 1 because a few tokens may be sent before a buffer begins to collect them.
	heldTokenShare = 0.9
	// minStreamingGaps is the number of ordinary gaps before a silence which shows that the reply was streaming.
	// Output that comes at once after them is the backlog of a stall, and not a held reply.
	minStreamingGaps = 3

	// longSilence is the length from which a silence after some text is a stall, however little text came before it.
	// A hop that collects a reply seldom lets its start through, and a reader who has seen text waits for more.
	longSilence = 10_000

	// minHeldEvents is the number of events that must come at once to show a hold. Fewer often fit in one packet.
	minHeldEvents = 8
	// minHeldLargeEvents takes the place of minHeldEvents if the events have minHeldTokens between them, since a
	// server that sends large events has few of them to hold.
	minHeldLargeEvents = 3
	// minHeldTokens separates a few large events, which show a hold if they come at once, from a short reply.
	minHeldTokens = 50
	// instantGap is the mean gap up to which events count as coming at once. The fastest engines generate about 3,000
	// tokens a second, so events that are closer than this were generated earlier.
	instantGap = 0.3
	// instantGapOverNetwork takes the place of instantGap when most events share their reads, because even a body that
	// is sent in one piece needs a few round trips to cross a network.
	instantGapOverNetwork = 1.5
	// sharedReadShare is the share of events that must come in the same read as an earlier one for
	// instantGapOverNetwork to apply. A fast engine's events mostly have a read each.
	sharedReadShare = 0.75
	// heldWaitFactor is how many times as long as the delivery the wait before it must be to show a hold.
	// A hop that holds a reply waits for all of its generation, which takes far longer than sending it.
	heldWaitFactor = 8
	// minHeldWait is the shortest wait that shows a hold. A shorter one is too short to have generated a reply in.
	minHeldWait = 20
	// minHeldEventsWithoutWait takes the place of minHeldEvents if the source does not show the wait.
	// The events are then the only evidence, so it takes more of them to rule out chance.
	minHeldEventsWithoutWait = 20

	// longReplyTokens is the length from which a reply that comes quickly, though not at once, may count as held.
	// A shorter reply would come quickly in any case.
	longReplyTokens = 100
	// longReplyWait is the wait from which a long reply that comes quickly may count as held.
	// A fast engine's queue and prefill can account for a shorter one.
	longReplyWait = 4000
	// quickDeliveryShare is the share of the wait within which a long reply must come to count as held.
	// A reply that takes longer looks like generation after a slow start.
	quickDeliveryShare = 0.05
	// quickTimePerToken is the time per token up to which a long reply may count as held. Ordinary engines take
	// longer, so a slower reply after a long wait has only been in a queue.
	quickTimePerToken = 6.5
	// explainedWaitShare is the share of the wait that loading, queueing, prefill, tools and hidden reasoning must
	// account for to rule out a hold. The rest is then too short to have generated the reply in.
	explainedWaitShare = 0.8
	// maxUnexplainedWait limits the rest that explainedWaitShare leaves, if the reply came at once.
	// A small share of a very long wait is still time enough to generate a reply and hold it.
	maxUnexplainedWait = 1000
	// explainedDecodeFactor is how many times as long as the delivery the server's own generation time may be for the
	// reply not to count as held. The reply then came about as quickly as it was generated.
	explainedDecodeFactor = 2
	// explainedDecodeShare is the share of the wait up to which the server's own generation time rules out a hold.
	// Holding so quick a reply could have caused little of the wait.
	explainedDecodeShare = 0.1
)

// Events that come in clumps. A clump is a series of events with almost no time between them, and the period is the
// time from the start of one clump to the start of the next. Bursts are clumps that are a fault of delivery.
const (
	// maxGapInClump is the longest gap between two events of one clump. Ordinary engines take longer over a token.
	maxGapInClump = 5
	// maxGapInClumpShare lowers maxGapInClump to this share of a stream's mean gap, so that a fast and even stream is
	// not taken for one long clump.
	maxGapInClumpShare = 0.5
	// maxForwardingGap is the longest mean gap at which a hop forwards events that it has held.
	// Clumps with slower events are generation.
	maxForwardingGap = 2.5
	// minPatternClumps is the number of clumps of several events that makes a pattern. Jitter causes one or two.
	minPatternClumps = 3
	// minPatternShare is the share of all clumps that must have several events to make a pattern.
	// In a long stream, jitter puts a smaller share of the events together.
	minPatternShare = 0.3
	// minMeanClumpEvents is the mean number of events a clump from which a stream counts as clumped.
	// Below it, single events are the rule and clumps the exception.
	minMeanClumpEvents = 1.6
	// largeClumpEvents is the number of events in each from which only two clumps make a pattern.
	// Jitter does not put so many together.
	largeClumpEvents = 6
	// periodFactor is how many times the gap within clumps their period must be for them to be distinct.
	// With less, the stream only has uneven gaps.
	periodFactor = 10
	// clockErrorTicks is the number of a coarse clock's ticks that a time must exceed to mean anything.
	// Such a clock gives one time to all the events of a tick, and so makes clumps of an even stream.
	clockErrorTicks = 2
	// maxShortClumpTime separates a clump that a hop has forwarded from one that may be a fast engine's output between
	// two stalls. A reply that the server generated within this time is also too quick to count as held.
	maxShortClumpTime = 30
	// minLongClumps is the number of long clumps from which they may be bursts, since a few stalls would give fewer.
	// One fewer is enough if each clump takes no more than the period divided by periodFactor.
	minLongClumps = 4
	// regularSpread is the spread of sizes or of periods up to which long clumps are bursts.
	// A buffer or a timer keeps one of the two steady, and stalls keep neither.
	regularSpread = 0.5
	// minBurstEvents is the number of events a clump from which clumps at noticeablePeriod are bursts.
	// Pairs need a period of noticeableGap, since single events would come little more often than they do.
	minBurstEvents = 3
	// maxServerClumpEvents is the most events that speculative decoding or a vendor's batching gives at a time.
	// Larger clumps are made on the way.
	maxServerClumpEvents = 8
	// minReportedPeriod is the period below which clumps that are no bursts get no note.
	// A screen refreshes no more often, so nobody can see them.
	minReportedPeriod = 16

	// constantSpread is the spread up to which clumps' sizes or periods count as constant. It is above 0 because events
	// differ in size, and the network adds jitter.
	constantSpread = 0.1
	// timerSlack is the share by which most periods may differ from their median, for the advice to name a well-known
	// timer with that period. With more, the period matches the timer's only on average.
	timerSlack = 0.2
	// timerSteadiness decides between a timer and a buffer when both size and period are constant. It is a timer if the
	// sizes vary this many times as much as the periods, since a buffer would keep the size the steadier.
	timerSteadiness = 3
	// powerOfTwoSlack is the share by which a clump's size may miss a power of two and still point to a buffer.
	// An event that lies across a buffer's end is counted with one clump or the other.
	powerOfTwoSlack = 0.08
	// bufferUnit separates a buffer from events of equal size, when clumps have the same size to the byte.
	// A buffer's size is a multiple of this many bytes, which that of a few events seldom is.
	bufferUnit = 256
)

// Stalls. A gap is a stall if it is noticeable, and also passes any one of the limits that are relative to other gaps.
const (
	// minStallFactor is how many times the usual gap a stall is in a stream with no jitter.
	// Jitter raises the factor, so that a stream's ordinary variation is not reported.
	minStallFactor = 5
	// maxStallFactor is the most that jitter can raise minStallFactor to, so that it cannot hide every stall.
	// It is also the factor for a stream with too few gaps to show its jitter.
	maxStallFactor = 40
	// streamsPerFalseStall sets how far jitter raises minStallFactor: to where gaps with a log-normal distribution
	// would pass for a stall in one healthy stream of this many.
	streamsPerFalseStall = 1000
	// stallPeriods is the number of usual gaps between clumps from which a gap in a clumped stream is a stall.
	// A server's period is steady, so no allowance for jitter is needed.
	stallPeriods = 5
	// outlierMargin is the time by which a gap must exceed twice the next shorter gap to be an outlier.
	// An outlier is a stall even if there are too few gaps to show the jitter, since no other gap comes near it.
	outlierMargin = 400
	// outlierFactor is how many times the usual gap an outlier must also be. In a slow stream, outlierMargin alone
	// would be within ordinary variation.
	outlierFactor = 4
	// stallDecileFactor is how many times the upper decile a gap over noticeableLargeEventGap must be to be a stall
	// whatever the jitter. A log-normal fit of widely spread gaps would excuse far longer ones.
	stallDecileFactor = 6

	// backlogWindowShare is the share of a pause's length within which output that follows it counts as its backlog.
	// Later output may have been generated after the pause.
	backlogWindowShare = 0.1
	// backlogWindowGaps is the least time, in usual gaps, within which output after a pause counts as its backlog.
	// After a short pause, backlogWindowShare alone would end before the next event.
	backlogWindowGaps = 3
	// backlogShare separates a pause in delivery from one in generation. If the backlog has this share of the tokens
	// that the pause had time for, then generation went on during it.
	backlogShare = 0.5
	// longBacklogTime is the generation time of tokens that come in one rush from which they show a pause in delivery,
	// however long the pause was. No engine gives so many in one piece.
	longBacklogTime = 2000
	// finalBacklogFactor is how many times faster than usual tokens must come to be a rush. One that ends the reply is
	// a backlog, since a reply that ended during a pause has too few tokens left to reach backlogShare.
	finalBacklogFactor = 8
	// assumedTimePerToken is an ordinary engine's pace, by which a backlog is measured if the stream shows none.
	assumedTimePerToken = 25
	// minResumedGaps is the number of ordinary gaps after a pause which shows that the old pace resumed.
	// With fewer, a pause in generation cannot be told from one in delivery.
	minResumedGaps = 3

	// heldStartEvents is the number of events in the first clump from which the start of a reply may have been held.
	// Servers often send their first few events together.
	heldStartEvents = 12
	// heldStartFactor is how many times the events of a later clump the first clump must have to count as held.
	// In a clumped stream, a large first clump may be only one of many.
	heldStartFactor = 8

	// toolResultTime is how much longer than a server's tool ran a pause may last and still be no stall, because the
	// model must read the tool's result. A tool that ran for longer than this is allowed its own time again.
	toolResultTime = 3000
	// wholeCallFactor is how many times their generation time the tokens of a tool call that comes in one event may add
	// to a gap before it is a stall. The call was being generated during the gap, at a pace that can only be estimated.
	wholeCallFactor = 2
	// callSyntaxTokens is about how many tokens a model spends on a call's name and markup, which are never streamed.
	callSyntaxTokens = 25

	// slowFinishTime is the time from the last output to a stream's end from which the finish is slow.
	// Healthy servers take less to count usage and close.
	slowFinishTime = 2000
	// slowFinishGaps is the number of usual gaps that a slow finish must also last. A slow engine takes a gap or two to
	// generate the tokens that end a reply, which have no text.
	slowFinishGaps = 4
)

// Changes of pace. A slow stretch is a part at the start or the end of a reply whose long gaps are its pace, and so are
// not reported as stalls.
const (
	// slowStretchFactor is how many times the median time per token a gap must take to count towards a slow stretch.
	// Quicker gaps are within ordinary jitter.
	slowStretchFactor = 3
	// slowStretchShare is the share of a slow stretch's gaps that must be slow. With less, they are separate stalls.
	slowStretchShare = 0.75
	// minSlowStretchGaps is the number of gaps in the shortest slow stretch. Fewer are reported as stalls.
	minSlowStretchGaps = 6
	// minPaceChangeGaps is the number of gaps that a reply needs for its start to be compared with its end.
	// With fewer, a quarter of the reply does not have EnoughGaps.
	minPaceChangeGaps = 32
	// slowdownFactor is how many times as long a token must take in a reply's last quarter as in its first for a
	// slowdown. Healthy streams slow by less as their context grows.
	slowdownFactor = 1.6
	// slowdownStandardErrors is the number of standard errors by which the two quarters must also differ, so that
	// jitter is not reported as a slowdown.
	slowdownStandardErrors = 4.5
	// slowStartTime is the time over which a reply's start is measured for a speedup. A shorter slow start matters
	// little to a reader.
	slowStartTime = 3000
	// speedupFactor is how many times as long a token must take at a reply's start as in its last fifth for a speedup.
	// A server's ordinary changes of load give less.
	speedupFactor = 2.5

	// behindTime is the time by which delivery must trail generation to be falling behind. The network's jitter can
	// account for less.
	behindTime = 1000
	// behindShare is the share of the output's duration by which delivery must also trail, if the server's own times
	// are the evidence. In a long reply, behindTime alone would hardly change the rate.
	behindShare = 0.2
)

// The observer, which is tokbeat's own reading of the stream. Its lag is how late a read may have been.
const (
	// lagShare is the share of a gap that the observer's lag must cover for the gap not to be held against the stream.
	// With less, most of the gap was real.
	lagShare = 0.5
	// maxOrdinaryLag separates ordinary delays in scheduling from a read that counts as late.
	maxOrdinaryLag = 10
	// minLateArrivals is the number of late arrivals from which the gaps cannot be trusted. One or two happen on an
	// idle machine too.
	minLateArrivals = 3
	// lateArrivalShare is the share of all arrivals that must also be late. A smaller one hardly moves the quantiles.
	lateArrivalShare = 0.1
)

// The wait for the first token, and the counts of tokens.
const (
	// largeWaitShare is the share of TTFT from which one of its parts is reported. Removing a smaller part would leave
	// the wait much as it was.
	largeWaitShare = 0.3
	// minWaitPart is the shortest part of TTFT that is reported, whatever its share. Nobody notices a shorter one.
	minWaitPart = 100
	// minModelLoadTime takes the place of minWaitPart for loading the model, because Ollama reports about 100 ms of
	// loading even for a model that is in memory.
	minModelLoadTime = 250
	// emptyLeadShare is the share of TTFT by which an empty event must come before the output to be reported.
	// With less, a tool that times the first event is not far wrong.
	emptyLeadShare = 0.2

	// minBatchedEvents is the number of events that it takes to call a stream batched. Fewer are no pattern.
	minBatchedEvents = 3
	// minBatchedTokens is the mean number of tokens an event from which a stream is batched.
	// A lower one can come from counting single tokens with another vocabulary.
	minBatchedTokens = 1.5
	// mismatchFactor is the ratio between the server's count of tokens and the estimate from which they disagree.
	// Two vocabularies differ by up to about 1.5 times.
	mismatchFactor = 1.75
	// MismatchTokens is the number of tokens by which the two counts must also differ. In a short reply, a few control
	// tokens are enough to reach mismatchFactor.
	MismatchTokens = 15
)

// The times and sizes of held output that point to a particular cause.
const (
	// Output that is held for a time in this range points to Nagle's algorithm. That waits for an acknowledgement,
	// which Linux delays by 40 ms.
	minNagleDelay, maxNagleDelay = 35, 50
	// Output that is held for a time in this range points to HAProxy. It tells the kernel that more data will follow,
	// and the kernel waits 200 ms for that.
	minHAProxyDelay, maxHAProxyDelay = 195, 245
	// minNginxBufferBytes is the least held output that can point to nginx. Its smallest buffer is 4 KB, of which the
	// headers may take a part.
	minNginxBufferBytes = 3700
)
