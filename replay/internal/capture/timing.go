package capture

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"tokbeat/probe"
)

// What the times in front of lines count from.
const (
	sinceFixedMoment = "elapsed"
	sinceLineBefore  = "delta"
	SinceRequest     = "request"
)

// Kinds lists the values of Options.TimeKind.
func Kinds() []string { return []string{sinceFixedMoment, sinceLineBefore, SinceRequest} }

// Units lists the values of Options.TimeUnit.
func Units() []string { return []string{"s", "ms", "us", "ns"} }

const (
	// maxDisorder is how far a time may go back, since threads that share a log can swap their lines.
	maxDisorder = 5 * time.Millisecond
	// farFromZero is a time so large that it must count from the epoch or from boot, and not from the request.
	farFromZero = 10 * time.Minute
	// maxFirstTime is the longest wait that is believed when the user says that times count from the request.
	maxFirstTime = time.Hour
	// minEpoch is in 2001 and maxEpoch in 2096. No other number is taken for a time since 1970.
	minEpoch, maxEpoch = 1e9 * time.Second, 4e9 * time.Second
)

const optionsAdvice = "check --time-unit and --time-kind"

var (
	errTooLate      = errors.New("this time takes the stream " + OverLimit + "; " + optionsAdvice)
	errFirstTooLate = errors.New("this time is too far from the start for one stream; " + optionsAdvice)
	errMayBeDeltas  = errors.New("the time goes back here; " +
		"if the times count from the line before, pass --time-kind delta; " +
		"if a second reply starts, give it a file of its own")
	errOutOfOrder = errors.New("the time goes back here; put the lines in order, the oldest first")
)

// Why a log's times are not used.
const (
	counterRemark = "the numbers in front of the lines count up by one, so they are not taken for times; " +
		"--time-unit overrules that"
	otherThingsRemark = "the words beside the lines' numbers do not call them times, so they are not taken for any; " +
		"--time-unit overrules that"
	wholeSecondsRemark = "the times are whole seconds, too coarse for gaps or rates: log milliseconds, as with ts %.s"
)

// A timing is how a file's times were understood.
type timing struct {
	clock   probe.Clock
	origin  probe.Origin
	remarks []string
	tick    time.Duration // 0 unless it is coarser than a millisecond

	isSinceLineBefore bool
}

func untimed(why string) timing {
	return timing{clock: probe.ClockNone, origin: probe.OriginUnknown, remarks: []string{why}}
}

// A series is those timestamps of one stream that have the file's commonest format. Its slices are of one length.
type series struct {
	stream  *loggedStream
	indexes []int // into the stream's entries
	stamps  []timestamp
	values  []time.Duration
}

// line returns the line in the file of the timestamp at an index.
func (s *series) line(i int) int { return s.stream.entries[s.indexes[i]].line }

// isNearZero reports whether the times could count from the request, or from the line before.
func (s *series) isNearZero() bool { return slices.Min(s.values) < farFromZero }

// assignTimes works out what a file's timestamps mean, and gives each stream its times.
func assignTimes(streams []*loggedStream, options Options) (timing, error) {
	for _, stream := range streams {
		stream.passOverConstants(options)
	}
	format := commonestFormat(streams)
	if format == noTime {
		return assignServerTimes(streams), nil
	}
	all := collectSeries(streams, format)
	if format == numberTime && options.TimeUnit == "" && isCounter(all) {
		return untimed(counterRemark), nil
	} else if format == numberTime && options.TimeUnit == "" && areOtherThings(all[0]) {
		return untimed(otherThingsRemark), nil
	}
	description, err := readValues(all, format, options)
	if err != nil {
		return timing{}, err
	}
	kind := cmp.Or(options.TimeKind, guessKind(all[0]))
	if kind == sinceFixedMoment {
		setStarts(all)
	}
	tick := finestTick(all)
	// Whole seconds are too coarse for gaps, but they do show a reader that falls behind the server's own times.
	if tick == time.Second {
		if hasServerTimes, drifts := compareWithServer(all); !hasServerTimes || kind != sinceFixedMoment {
			return untimed(wholeSecondsRemark), nil
		} else if !drifts {
			return inServerTime(streams), nil
		}
	}
	if kind == sinceLineBefore {
		separateDeltas(all)
	}
	for _, s := range all {
		if err := s.assign(kind); err != nil {
			return timing{}, err
		}
	}
	if all[0].contradictsLogger() {
		for _, stream := range streams {
			stream.times = nil
		}
		return untimed(wholeSecondsRemark), nil
	}
	return lineTiming(description, kind, tick, all[0].isNearZero()), nil
}

// readValues completes the values of every series, and describes the timestamps for a remark.
func readValues(all []*series, format timeFormat, options Options) (description string, err error) {
	switch format {
	case numberTime:
		return readNumbers(all, unitsBySuffix[options.TimeUnit])
	case timeOfDay:
		description = "times of day"
	default:
		description = "dates"
	}
	if padMilliseconds(all) {
		description += ", with milliseconds that lack their leading zeros"
	}
	return description, nil
}

// lineTiming returns the timing of a log whose lines have times, with remarks on what those cannot tell.
func lineTiming(description, kind string, tick time.Duration, isNearZero bool) timing {
	switch kind {
	case sinceLineBefore:
		description += ", since the line before"
	case SinceRequest:
		description += ", since the request"
	}
	t := timing{clock: probe.ClockLine, origin: probe.OriginUnknown, remarks: []string{
		"timed lines: " + description,
		"a line's time is when it was printed, so reads are not known",
	}}
	t.isSinceLineBefore = kind == sinceLineBefore
	if tick > time.Millisecond {
		t.tick = tick
		t.remarks = append(t.remarks, "the times come in steps of "+tick.String()+", so smaller gaps are not known")
	}
	const noRequest = "the request's time is not known, so there is no TTFT"
	switch {
	case kind == SinceRequest:
		t.origin = probe.OriginRequest
	case isNearZero:
		t.remarks = append(t.remarks, noRequest+"; if zero is the request, pass --time-kind request")
	default:
		t.remarks = append(t.remarks, noRequest)
	}
	return t
}

// commonestFormat returns the format of most events' times, or noTime if too few events have one.
func commonestFormat(streams []*loggedStream) timeFormat {
	var events [dateTime + 1]int // by format
	for _, stream := range streams {
		for i, e := range stream.entries {
			if !e.isEvent() || e.isGlued {
				continue
			}
			if above := timedLineAbove(stream.entries[:i]); !e.time.exists() && above != nil {
				e = above
			}
			events[e.time.format]++
		}
	}
	timed := events[numberTime:]
	most := slices.Max(timed)
	// A read that is printed whole has one time for many events. Fewer times than this are only numbers in prose.
	const maxEventsPerTime = 50
	if most == 0 || events[noTime] > 0 && most < max(2, events[noTime]/maxEventsPerTime) {
		return noTime
	}
	return numberTime + timeFormat(slices.Index(timed, most))
}

// collectSeries returns the series of each stream that has one. The longest is first, since every guess goes by that.
func collectSeries(streams []*loggedStream, format timeFormat) (all []*series) {
	var starts dayClock // It goes from one stream's first time to the next's, since midnight may fall between them.
	for _, stream := range streams {
		s, clock := &series{stream: stream}, dayClock{}
		for i, e := range stream.entries {
			if e.time.format != format {
				continue
			}
			stamp := e.time
			if format == timeOfDay {
				if len(s.indexes) == 0 {
					starts.unwrap(stamp.value)
					clock = starts
				}
				stamp.value = clock.unwrap(stamp.value)
			}
			s.indexes = append(s.indexes, i)
			s.stamps = append(s.stamps, stamp)
			s.values = append(s.values, stamp.value)
		}
		if len(s.indexes) > 0 {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b *series) int { return len(b.indexes) - len(a.indexes) })
	return all
}

// looksLikeDeltas reports whether values fall too often to count from one fixed moment.
func looksLikeDeltas[T float64 | time.Duration](values []T) bool {
	falls, rises := 0, 0
	for i := 1; i < len(values); i++ {
		if values[i] < values[i-1] {
			falls++
		} else if values[i] > values[i-1] {
			rises++
		}
	}
	const fallsOneIn = 8
	// Times that rise almost throughout, and fall once, are those of a second stopwatch.
	endsLower := falls > 0 && values[len(values)-1] < values[0] && !isMost(rises, len(values))
	return falls > 0 && falls*fallsOneIn >= len(values) || endsLower
}

func guessKind(s *series) string {
	if s.isNearZero() && looksLikeDeltas(s.values) {
		return sinceLineBefore
	}
	return sinceFixedMoment
}

// A lineTime is one value of a series.
type lineTime struct {
	line   int
	series *series
	value  *time.Duration
}

func inFileOrder(all []*series) (times []lineTime) {
	for _, s := range all {
		for i := range s.values {
			times = append(times, lineTime{s.line(i), s, &s.values[i]})
		}
	}
	slices.SortStableFunc(times, func(a, b lineTime) int { return a.line - b.line })
	return times
}

// separateDeltas makes each delta count from the line before in its own stream. As logged, it counts from the line
// before in the file, which may be another stream's.
func separateDeltas(all []*series) {
	var now time.Duration
	latest := map[*series]time.Duration{}
	for _, d := range inFileOrder(all) {
		now += *d.value
		if before, hasBegun := latest[d.series]; hasBegun {
			*d.value = now - before
		} else {
			d.series.stream.zero = now - *d.value
		}
		latest[d.series] = now
	}
}

func finestTick(all []*series) time.Duration {
	tick := time.Second
	for _, s := range all {
		for _, stamp := range s.stamps {
			tick = min(tick, stamp.tick)
		}
	}
	return tick
}

// assign gives every entry of the stream a time: its own, or that of the last line that had one. The entries before
// the first time take that time.
func (s *series) assign(kind string) error {
	stream := s.stream
	var zero time.Duration
	if kind == sinceFixedMoment {
		zero = stream.zero
	}
	stream.times = make([]time.Duration, len(stream.entries))
	var now time.Duration
	next := 0        // the index of the first value that is still to be used
	hasTime := false // Some line has had a time since the last message.
	for i, e := range stream.entries {
		if next < len(s.indexes) && (s.indexes[next] == i || i == 0) {
			value := s.values[next] - zero
			if kind == sinceLineBefore && next > 0 {
				value += now
			}
			if next == 0 || kind == sinceLineBefore || stream.usesTimeOf(i) {
				if err := s.checkTime(value, now, kind == SinceRequest && next == 0); err != nil {
					return LineError{e.line, err}
				}
				now = max(now, value)
			}
			if s.indexes[next] == i {
				next, hasTime = next+1, true
			}
		}
		if e.hasMessage() {
			isLeading := next == 0 && e.kind == plainChunk // chunkList marks those as untimed.
			if !hasTime && !e.isGlued && !isLeading && e.text != probe.DoneMessage {
				stream.untimedLines.add(e.line)
			}
			hasTime = false
		}
		stream.times[i] = now
	}
	return nil
}

// usesTimeOf reports whether the time of the entry at an index is one of the stream's. That of any other line counts
// only for an event below it that has none, since other threads' lines are seldom quite in order.
func (s *loggedStream) usesTimeOf(index int) bool {
	if e := s.entries[index]; e.kind != prose && e.kind != blank || s.messages == 0 {
		return true
	}
	for _, e := range s.entries[index+1:] {
		if e.time.format == s.entries[index].time.format {
			return false
		} else if e.isEvent() {
			return true
		}
	}
	return false
}

func (s *series) checkTime(value, previous time.Duration, isFirstSinceRequest bool) error {
	switch goesBack := value < previous-maxDisorder; {
	case goesBack && s.isNearZero():
		return errMayBeDeltas
	case goesBack:
		return errOutOfOrder
	case value > MaxDuration:
		return errTooLate
	case isFirstSinceRequest && value > maxFirstTime:
		return errFirstTooLate
	}
	return nil
}
