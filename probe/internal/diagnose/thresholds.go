package diagnose

// Every threshold, with its reason. Times are in milliseconds.
const (
	// mostMoments bounds a finding's list of places to look.
	mostMoments = 200

	// A short reply often fits one packet, so fewer events prove nothing, unless a few hold many tokens.
	bufferedEvents, bufferedLargeEvents, bufferedTokens = 8, 3, 50
	// "Nearly all": a few tokens may slip out before a buffer takes hold.
	bufferedShare = 0.9
	// Events this close on average come faster than the fastest engines generate (about 3,000 a second).
	bufferedGap = 0.3
	// A held body still needs a few round trips. That is allowed for when most events share reads.
	bufferedGapOverNetwork, bufferedSharedReads = 1.5, 0.75
	// The wait must dwarf the delivery, and be long enough to notice.
	bufferedWaitFactor, bufferedWait = 8, 20
	// With no wait to see, it takes more events at once to rule out chance.
	bufferedEventsWithoutWait = 20

	// Events are together when their gap is this far under the mean gap, and no more than a hop's cost for each.
	togetherFactor, togetherGap = 5, 2.05
	// Ordinary jitter makes pairs; it rarely puts most events in threes.
	clumpEvents, clumpedShare = 3, 0.7
	// One pause between two clumps is a pattern only if both are large.
	loneClumpEvents = 6
	// Clumps quicker than a screen's refresh cannot be seen.
	burstPeriod = 16
	// A clump that lasts longer than this, or than this share of its period, is an even stream between stalls.
	clumpLength, clumpDuty = 50, 0.35
	// So is one of half that length whose events are this far apart: a hop forwards faster.
	clumpPace = 1.2
	// A coarse clock makes clumps of its own, up to this many of its ticks apart.
	clockTicks = 2
	// Clumps that average this many arrivals and are no bursts are a very fast stream, whose every gap is its pace.
	fastClump = 10
	// Sizes or periods whose middle half lies within this share of the median are constant.
	constantSpread = 0.1
	// If both are, a period this many times steadier than the size is a timer's, whatever the size.
	timerSteadiness = 3
	// A buffer's size is a power of two, give or take this share.
	powerOfTwoSlack = 0.08

	// A pause shorter than this is not felt, whatever the pace.
	stallExcess = 150
	// A stall is at least this many times the usual gap. Jitter raises the bar, up to the second number.
	stallFactor, stallFactorCap = 5, 40
	// The bar is set where a log-normal fit of the gaps would pass it in one stream of this many.
	stallOdds = 1000
	// That fit is wary, so a gap also passes if it is this many times every ordinary one, and this many times the usual one.
	cliffFactor, cliffPace = 4, 15
	// Fewer gaps show no spread. A stall must then be this many times any other gap, and last this long.
	spreadGaps, loneStallFactor, loneStall = 8, 8, 1000
	// A backlog is half of what the stall held back, arriving within a tenth of its length or three usual gaps.
	backlogShare, backlogWindow, backlogGaps = 0.5, 0.1, 3

	// Servers often send their first few events together. This many, and this many times a usual arrival, were held.
	openingEvents, openingFactor = 20, 10

	// Pauses that are this share of all the gaps from some moment to the end are a slower pace.
	slowTailShare = 0.75
	// Quarters of fewer gaps are noise.
	slowdownGaps = 32
	// "Markedly": by this factor, this much a token, and this many standard errors.
	slowdownFactor, slowdownStep, slowdownErrors = 1.6, 3, 4.5

	// The observer is to blame for a pause if it was away for this share of it.
	lagShare = 0.5
	// Lateness under this is ordinary scheduling; above it, this share of late reads spoils the gaps.
	lagFloor, lateShare = 10, 0.1

	// A part of TTFT is large at this share, if it is long enough to matter.
	waitShare, waitPart = 0.3, 100
	// Ollama reports a tenth of a second of loading even for a model in memory.
	loadPart = 250
	// An empty event misleads a first-event clock if it leads the output by this share of TTFT, and by waitPart.
	emptyLeadShare = 0.2

	// Batched: most events hold several tokens, and they average this many. Two vocabularies differ by less.
	batchedEvents, batchedTokens = 3, 1.5
	// Vocabularies differ by up to about 1.5 times, and control tokens add a few more.
	mismatchFactor, mismatchTokens = 1.75, 15
)
