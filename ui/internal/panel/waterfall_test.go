package panel

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe"
)

// rowAt is a stream that waits and then answers. Times are in seconds.
func rowAt(idleBefore, start, wait, length time.Duration) probe.Row {
	return probe.Row{
		Start: probe.Known(float64(start * 1000)), IdleBefore: float64(idleBefore * 1000),
		Summary: &probe.Summary{
			Started: time.Unix(int64(start)+1, 0), Timed: true, Duration: length * time.Second,
			Stretches: []probe.Stretch{{Kind: probe.KindAnswer, Start: wait * time.Second}},
		},
	}
}

func TestWaterfall(t *testing.T) {
	busy := rowAt(0, 0, 2, 10)
	busy.Stretches = []probe.Stretch{
		{Kind: probe.KindReasoning, Start: 2 * time.Second}, {Kind: probe.KindTool, Start: 7 * time.Second},
	}
	busy.Stalls = []probe.Pause{{At: 6000, Length: 2000}}
	cut, untimed := rowAt(0, 4, 1, 4), rowAt(0, 0, 0, 0)
	cut.Ending.Kind, untimed.Timed = probe.Truncated, false
	for name, c := range map[string]struct {
		rows    []probe.Row
		aligned bool
		want    []string // 30 columns wide
	}{
		"a second a column": {rows: []probe.Row{busy, cut, rowAt(12, 22, 3, 8), untimed}, want: []string{
			"╵0 s      ╵10 s     ╵20 s",
			"··░░▁▁░▒▒▒",
			"    ·██✗",
			"          ╌╌╌12.0 s╌╌╌···█████",
			"no times",
		}},
		"an hour is folded": {rows: []probe.Row{rowAt(0, 0, 4, 14), rowAt(3586, 3600, 7, 14)}, want: []string{
			"╵0 s      ╵10 s ╵1:00:00",
			"····██████████ ┊",
			"  59 min 46 s ╌┊·······███████",
		}},
		"others ran in the fold": {rows: []probe.Row{rowAt(0, 0, 4, 14), rowAt(5, 3600, 7, 14)}, want: []string{
			"╵0 s      ╵10 s ╵1:00:00",
			"····██████████ ┊",
			"               ┊·······███████",
		}},
		"aligned": {aligned: true, rows: []probe.Row{rowAt(0, 0, 5, 30), rowAt(70, 100, 2, 6)}, want: []string{
			"╵0 s      ╵10 s     ╵20 s",
			"·····█████████████████████████",
			"··████",
		}},
	} {
		w := newWaterfall(c.rows, c.aligned, time.Time{}, 30)
		got := []string{w.axis()}
		for _, row := range c.rows {
			got = append(got, w.bar(row))
		}
		for i := range got {
			got[i] = strings.TrimRight(ansi.Strip(got[i]), " ")
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\n%s\nwant:\n%s", name, strings.Join(got, "\n"), strings.Join(c.want, "\n"))
		}
	}
}

func TestEveryBarIsDrawnHoweverManyFoldsThereAre(t *testing.T) {
	var rows []probe.Row
	for i := range time.Duration(40) {
		rows = append(rows, rowAt(598, 600*i, 1, 2))
	}
	w := newWaterfall(rows, false, time.Time{}, 24)
	for i, row := range rows {
		if bar := w.bar(row); !strings.Contains(bar, "█") {
			t.Errorf("row %d is %q", i, bar)
		}
	}
}
