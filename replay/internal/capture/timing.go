package capture

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

// What the times in front of lines count from.
const (
	elapsed      = "elapsed" // some fixed moment
	sinceLast    = "delta"   // the line before
	SinceRequest = "request"
)

// Kinds lists the values of Options.TimeKind.
func Kinds() []string { return []string{elapsed, sinceLast, SinceRequest} }

// Units lists the values of Options.TimeUnit.
func Units() []string { return []string{"s", "ms", "us", "ns"} }

var unitNames = map[time.Duration]string{
	time.Second: "seconds", time.Millisecond: "milliseconds", time.Microsecond: "microseconds", time.Nanosecond: "nanoseconds",
}

const (
	// Threads that share a log can swap lines by this much.
	disorder = 5 * time.Millisecond
	// A time this far from zero counts from the epoch or from boot, and not from the request.
	farFromZero = 10 * time.Minute
	// Nothing was logged before 2001.
	earliestEpoch = 1e9
)

var errTooLate = errors.New("this time takes the stream " + OverLimit + "; check --time-unit and --time-kind")

// A timing is how a file's times were understood.
type timing struct {
	clock   probe.Clock
	origin  probe.Origin
	remarks []string
	tick    time.Duration
}

func untimed(why string) timing {
	return timing{clock: probe.ClockNone, origin: probe.OriginUnknown, remarks: []string{why}}
}

// A series is one stream's stamps of the file's shape, each with the index of its entry.
type series struct {
	log    *streamLog
	at     []int
	stamps []stamp
	values []time.Duration
}

// readTimes gives each log its times.
func readTimes(logs []*streamLog, options Options) (timing, error) {
	all, shape := collectStamps(logs)
	if shape == noStamp {
		return serverTimes(logs), nil
	}
	described := [...]string{clockTime: "times of day", dateTime: "dates"}[shape]
	if shape == number {
		if isCounter(all) && options.TimeUnit == "" {
			return untimed("the numbers in front of the lines count up by one, so they are not taken for times; --time-unit overrules that"), nil
		}
		unit, err := readNumbers(all, writtenUnits[options.TimeUnit])
		if err != nil {
			return timing{}, err
		}
		described = unit
	} else if padMilliseconds(all) {
		described += ", with milliseconds that lack their leading zeros"
	}
	kind := cmp.Or(options.TimeKind, guessKind(all))
	tick := finestTick(all)
	if tick == time.Second {
		return untimed("the times are whole seconds, too coarse for gaps or rates: log milliseconds, as with ts %.s"), nil
	}
	if kind == sinceLast {
		addOthersSteps(all)
	}
	for _, s := range all {
		if err := s.assign(kind); err != nil {
			return timing{}, err
		}
	}
	t := timing{clock: probe.ClockLine, origin: probe.OriginUnknown, remarks: []string{
		"timed lines: " + described + map[string]string{sinceLast: ", since the line before", SinceRequest: ", since the request"}[kind],
		"a line's time is when it was printed, so reads are not known",
	}}
	if tick > time.Millisecond {
		t.tick, t.remarks = tick, append(t.remarks, "the times come in steps of "+tick.String()+", so smaller gaps are not known")
	}
	const noRequest = "the request's time is not known, so there is no TTFT"
	switch {
	case kind == SinceRequest:
		t.origin = probe.OriginRequest
	case all[0].nearZero():
		t.remarks = append(t.remarks, noRequest+"; if zero is the request, pass --time-kind request")
	default:
		t.remarks = append(t.remarks, noRequest)
	}
	return t, nil
}

// collectStamps finds the shape that most stamps have, or noStamp if the stamps cannot be the events' times.
func collectStamps(logs []*streamLog) (all []*series, commonest shape) {
	var votes [dateTime + 1]int
	for _, log := range logs {
		for i, e := range log.entries {
			if e.isEvent() && e.stamp.shape == noStamp && i > 0 && !log.entries[i-1].isEvent() {
				e.stamp = log.entries[i-1].stamp
			}
			if log.entries[i].isEvent() {
				votes[e.stamp.shape]++
			}
		}
	}
	commonest = number + shape(slices.Index(votes[number:], slices.Max(votes[number:])))
	const mostEventsAStamp = 50
	if votes[commonest] == 0 || votes[noStamp] > 0 && votes[commonest] < max(2, votes[noStamp]/mostEventsAStamp) {
		return nil, noStamp
	}
	for _, log := range logs {
		s, clock := &series{log: log}, dayClock{}
		for i, e := range log.entries {
			if e.stamp.shape != commonest {
				continue
			}
			if commonest == clockTime {
				e.stamp.time = clock.unwrap(e.stamp.time)
			}
			s.at, s.stamps, s.values = append(s.at, i), append(s.stamps, e.stamp), append(s.values, e.stamp.time)
		}
		if len(s.at) > 0 {
			all = append(all, s)
		}
	}
	// Every guess goes by the first, and a few last lines of some reply would be little to go by.
	slices.SortStableFunc(all, func(a, b *series) int { return len(b.at) - len(a.at) })
	return all, commonest
}

// goesBack reports whether values are steps, which rise and fall, and not positions, which rise.
func goesBack[T float64 | time.Duration](values []T) bool {
	falls := 0
	for i := 1; i < len(values); i++ {
		if values[i] < values[i-1] {
			falls++
		}
	}
	const oneIn = 8
	return falls > 0 && (falls*oneIn >= len(values) || values[len(values)-1] < values[0])
}

func guessKind(all []*series) string {
	if s := all[0]; s.nearZero() && goesBack(s.values) {
		return sinceLast
	}
	return elapsed
}

// addOthersSteps makes each time count from its own stream's line before, where other streams' lines stand between.
func addOthersSteps(all []*series) {
	type step struct {
		line  int
		of    *series
		value *time.Duration
	}
	var steps []step
	for _, s := range all {
		for i, at := range s.at {
			steps = append(steps, step{s.log.entries[at].line, s, &s.values[i]})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return a.line - b.line })
	var now time.Duration
	last := map[*series]time.Duration{}
	for _, step := range steps {
		now += *step.value
		if before, begun := last[step.of]; begun {
			*step.value = now - before
		} else {
			step.of.log.zero = now - *step.value
		}
		last[step.of] = now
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

// nearZero reports whether the times could count from the request, or from the line before.
func (s *series) nearZero() bool { return slices.Min(s.values) < farFromZero }

func (s *series) whyBackwards() error {
	if s.nearZero() {
		return errors.New("the time goes back here; if the times count from the line before, pass --time-kind delta")
	}
	return errors.New("the time goes back here; put the lines in order, the oldest first")
}

// assign gives every entry of the log a time: its own, or that of the last line that had one.
func (s *series) assign(kind string) error {
	log, zero := s.log, time.Duration(0)
	if first := s.stamps[0]; kind == elapsed && !s.nearZero() {
		zero, log.zero = s.values[0], s.values[0]
		if first.zoned || first.shape == number && zero >= earliestEpoch*time.Second {
			log.started = time.Unix(0, int64(zero))
		}
	}
	log.times = make([]time.Duration, len(log.entries))
	var at time.Duration
	fresh := false // a line has had a time since the last event
	for i, next := 0, 0; i < len(log.entries); i++ {
		if next < len(s.at) && (s.at[next] == i || i == 0) {
			value := s.values[next] - zero
			if kind == sinceLast && next > 0 {
				value += at
			}
			switch {
			case value < at-disorder:
				return LineError{log.entries[i].line, s.whyBackwards()}
			case value > MaxDuration:
				return LineError{log.entries[i].line, errTooLate}
			case kind == SinceRequest && next == 0 && value > 6*farFromZero:
				return LineError{log.entries[i].line, errors.New("this time is too far from the start for one stream; check --time-unit and --time-kind")}
			}
			at = max(at, value)
			if s.at[next] == i {
				next, fresh = next+1, true
			}
		}
		if e := log.entries[i]; isData(e) {
			if !fresh && e.text != probe.DoneMessage {
				log.borrowing = append(log.borrowing, e.line)
			}
			fresh = false
		}
		log.times[i] = at
	}
	return nil
}

// serverTimes uses the created_at of Ollama's lines, if every event has one and they make a clock.
func serverTimes(logs []*streamLog) timing {
	times, starts := make([][]time.Duration, len(logs)), make([]time.Time, len(logs))
	for n, log := range logs {
		var at time.Duration
		fine := false
		for _, e := range log.entries {
			if created := ParseDate(gjson.Get(e.text, "created_at").Str); !created.IsZero() && e.kind == bareJSON {
				starts[n] = cmp.Or(starts[n], created)
				at, fine = max(at, created.Sub(starts[n])), fine || created.Nanosecond() != 0
			}
			times[n] = append(times[n], at)
		}
		if at > MaxDuration {
			return untimed("created_at takes a stream " + OverLimit + ", so it is not used, and there is no timing")
		} else if !fine || at == 0 {
			return untimed(noTimes)
		}
	}
	for n, log := range logs {
		log.times, log.started, log.zero = times[n], starts[n], starts[n].Sub(starts[0])
	}
	return timing{clock: probe.ClockServer, origin: probe.OriginUnknown, remarks: []string{
		"timed by created_at, the server's own clock: it shows generation, and cannot show buffering or TTFT",
	}}
}
