package export

import (
	"fmt"
	"testing"
	"time"

	"tokbeat/probe"
)

// rowAt lasts two seconds, of which it waits one. A negative start is unknown.
func rowAt(startMs float64) probe.Row {
	answer := []probe.Stretch{{Kind: probe.KindAnswer, Start: time.Second}}
	row := probe.Row{Summary: &probe.Summary{Timed: true, Duration: 2 * time.Second, Stretches: answer}}
	if startMs >= 0 {
		row.Start, row.Started = probe.Known(startMs), time.UnixMilli(int64(startMs))
	}
	return row
}

func TestTheWaterfallPlacesTheLastStream(t *testing.T) {
	for name, c := range map[string]struct {
		starts []float64
		want   string
	}{
		"a short idle time is to scale": {[]float64{0, 8000}, "waiting 80+10 answer 90+10 folds []"},
		"a long one is folded":          {[]float64{0, 3_600_000}, "waiting 52+24 answer 76+24 folds [50]"},
		"without starts, from the left": {[]float64{-1, -1}, "waiting 0+50 answer 50+50 folds []"},
		"no start is not given a place": {[]float64{0, -1}, "folds []"},
	} {
		rows := []probe.Row{rowAt(c.starts[0]), rowAt(c.starts[1])}
		w, got := newWaterfall(rows), ""
		for _, bar := range w.barsOf(rows[1]) {
			got += fmt.Sprintf("%s %.0f+%.0f ", bar.Class, bar.X, bar.Width)
		}
		if got += fmt.Sprintf("folds %.0f", w.Folds); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
