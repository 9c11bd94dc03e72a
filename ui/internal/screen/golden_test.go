package screen

import (
	"flag"
	"os"
	"path/filepath"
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
		"live":       {"two-rates", "live", 80, 24},
		"live-large": {"stall", "live", 120, 40},
		"rates":      {"two-rates", "rates", 80, 24},
		"text":       {"reasoning", "text", 80, 24},
		"wire":       {"bursty", "wire", 80, 24},
		"findings":   {"catch-up", "findings", 80, 24},
		"load":       {"load", "", 80, 24},
	} {
		withFakeClock(t, func(t *testing.T) {
			d := drive(t.Context(), Config{Speed: 1, View: c.view}, demos(c.demo)).wait(time.Minute)
			d.resize(c.width, c.height)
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
		})
	}
}
