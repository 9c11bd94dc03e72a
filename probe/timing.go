package probe

import (
	"tokbeat/probe/internal/diagnose"
	"tokbeat/probe/internal/textcheck"
	"tokbeat/probe/units"
)

// A chunkTiming is when a stream's chunks came, and how many tokens came together.
type chunkTiming struct {
	gaps             Distribution // between all the chunks, whether in the decode window or not
	multiTokenEvents int

	arrivals          []diagnose.Arrival // the decode window's chunks, grouped by the instant at which they came
	hasEstimatedBatch bool               // only the tokenizer says that some chunk of the window has several tokens
}

func timeChunks(s *survey, w *decodeWindow) chunkTiming {
	t := chunkTiming{arrivals: make([]diagnose.Arrival, 0, s.chunks.count)}
	gaps := make([]float64, 0, s.chunks.count)
	holdsWholeCall := wholeCallEvents(s.callParts)
	nextRead := 0 // the first read whose bytes belong to no arrival yet
	for i := range s.events {
		e := &s.events[i]
		tokens, estimated := w.tokensOf(e)
		if tokens > 1 {
			t.multiTokenEvents++
		}
		if e.HasGap {
			gaps = append(gaps, units.Ms(e.Gap))
		}
		if !w.contains(e) {
			continue
		}
		if at := units.Ms(e.At); len(t.arrivals) == 0 || t.arrivals[len(t.arrivals)-1].At != at {
			t.arrivals = append(t.arrivals, diagnose.Arrival{At: at, Event: e.Seq, Channel: e.Kind})
		}
		arrival := &t.arrivals[len(t.arrivals)-1]
		arrival.Events++
		arrival.Tokens += tokens
		if holdsWholeCall[e.Seq] {
			arrival.WholeCalls++
		}
		for ; nextRead < e.Read; nextRead++ {
			arrival.Bytes += s.Header.Unit.wireSize(s.Reads[nextRead])
			arrival.Lag = max(arrival.Lag, units.Ms(s.Reads[nextRead].Lag))
		}
		t.hasEstimatedBatch = t.hasEstimatedBatch || estimated && tokens > 1
	}
	t.gaps = Summarise(gaps)
	return t
}

// wholeCallEvents has the Seq of each event that holds all of a tool call's arguments.
func wholeCallEvents(parts []textcheck.CallPart) map[int]bool {
	partsOfCall, isWhole := map[int]int{}, map[int]bool{}
	for _, part := range parts {
		if part.Arguments != "" {
			partsOfCall[part.Number]++
		}
	}
	for _, part := range parts {
		if part.Arguments != "" && partsOfCall[part.Number] == 1 {
			isWhole[part.Event] = true
		}
	}
	return isWhole
}

func measureLag(reads []Read) Distribution {
	var lags []float64
	for i := range reads {
		if lag := reads[i].Lag; lag > 0 {
			lags = append(lags, units.Ms(lag))
		}
	}
	if lags == nil {
		return Distribution{Reason: "not measured by this source"}
	}
	return Summarise(lags)
}

// finalSilence is the milliseconds from the last chunk to the end of a stream that broke off, and 0 for any other.
func finalSilence(s *survey, ending Ending) float64 {
	brokeOff := s.End != nil && ending.Kind != Complete && ending.Kind != UnknownEnding
	if !brokeOff || !s.isTimed() || s.chunks.count == 0 {
		return 0
	}
	return units.Ms(s.Duration() - s.chunks.last.At)
}
