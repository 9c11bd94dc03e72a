package probe

import "math"

const reasonUntimed = "the source lacks the times of the first events"

// withoutUntimedChunks narrows a window to the chunks that have a time, and its counts to their share.
func withoutUntimedChunks(s *survey, w decodeWindow) *decodeWindow {
	if s.Header.UntimedReads <= 0 {
		return &w
	}
	all, timed := 0, 0 // by the chunks' own counts
	for i := range s.events {
		e := &s.events[i]
		if !w.hasChannelOf(e) {
			continue
		}
		tokens, _ := w.tokensOf(e)
		if all += tokens; e.IsUntimed {
			w.untimed++
		} else {
			timed += tokens
		}
	}
	if w.untimed == 0 {
		return &w
	}
	shareOf := func(count float64) int { return int(math.Round(count * float64(timed) / float64(all))) }
	w.chunks, w.estimate = w.chunks-w.untimed, shareOf(float64(w.estimate))
	switch {
	case !w.tokens.Known:
	case w.isOneTokenPerChunk || s.hasNativeCounts:
		w.tokens.Value = float64(timed)
	default:
		w.tokens = countFrom(sourceEstimate, shareOf(w.tokens.Value))
	}
	return &w
}

func (r *Report) isUntimed(index int) bool {
	return index >= 0 && index < len(r.events) && r.events[index].IsUntimed
}
