package screen

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
)

var update = flag.Bool("update", false, "rewrite the golden screens")

func TestGoldenScreens(t *testing.T) {
	for name, c := range map[string]struct {
		demo, view    string
		width, height int
	}{
		"live":        {"two-rates", "live", 80, 24},
		"live-large":  {"stall", "live", 120, 40},
		"rates":       {"two-rates", "rates", 80, 24},
		"text":        {"reasoning", "text", 80, 24},
		"wire":        {"bursty", "wire", 80, 24},
		"findings":    {"catch-up", "findings", 80, 24},
		"agent":       {"agent", "", 80, 24},
		"agent-large": {"agent", "", 140, 40},
		"load":        {"load", "", 80, 24},
	} {
		withFakeClock(t, func(t *testing.T) {
			d := drive(t.Context(), Config{Speed: 1, View: c.view}, demos(c.demo)).wait(time.Minute)
			d.resize(c.width, c.height)
			d.checkGolden(t, name)
		})
	}
}

func TestGoldenComparisons(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{Speed: 1, Paused: true}, comparingDemos(t, "smooth", "bursty")).wait(time.Minute)
		d.keys(slices.Repeat([]string{"right"}, 15)...).checkGolden(t, "compare")
		d.keys("G").resize(160, 48).checkGolden(t, "compare-large")
	})
}

func (d *driver) checkGolden(t *testing.T, name string) {
	t.Helper()
	var got strings.Builder
	for line := range strings.Lines(ansi.Strip(d.View())) {
		got.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	path := filepath.Join("testdata", name+".txt")
	if *update {
		_ = os.WriteFile(path, []byte(got.String()), 0o600)
	}
	if want, _ := os.ReadFile(path); got.String() != string(want) {
		t.Errorf("%s differs; if that is meant, run with -update and read the diff:\n%s", path, &got)
	}
}
