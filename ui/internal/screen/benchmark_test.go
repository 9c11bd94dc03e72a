package screen

import (
	"fmt"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"tokbeat/ui/internal/index"
)

func openLongStream(b *testing.B, view string, events int) *driver {
	b.Helper()
	lipgloss.SetColorProfile(termenv.TrueColor)
	d := drive(b.Context(), Config{View: view}, showing(longStream(events)))
	d.resize(120, 40)
	return d.wait(time.Minute)
}

func BenchmarkFrame(b *testing.B) {
	for _, view := range Views() {
		for _, events := range []int{1000, 200_000} {
			b.Run(fmt.Sprint(view, "/", events), func(b *testing.B) {
				d := openLongStream(b, view, events)
				for b.Loop() {
					onTerminal{d.App}.View()
				}
			})
		}
	}
}

// BenchmarkSearch measures from the key that completes a query to the frame that shows its matches in every scope.
// The index is new each time, so this is a first search, which also has to join the text.
func BenchmarkSearch(b *testing.B) {
	for name, query := range map[string]string{"absent": "refund", "phrase": "two high tides", "everywhere": "e"} {
		b.Run(name, func(b *testing.B) {
			d := openLongStream(b, "live", 200_000)
			t := d.session.tab()
			for b.Loop() {
				b.StopTimer()
				t.events = index.New(t.events.Report)
				d.keys("/")
				b.StartTimer()
				d.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(query), Paste: true})
				onTerminal{d.App}.View()
				b.StopTimer()
				d.keys("esc")
				b.StartTimer()
			}
		})
	}
}

// BenchmarkFrameAtWork is a frame in the middle of a stream, with a match in most chunks, a filter, a range and a mark.
func BenchmarkFrameAtWork(b *testing.B) {
	d := openLongStream(b, "live", 200_000)
	d.keys(":", "#1", "enter", "v", ":", "#100000", "enter", "v", "m", "note", "enter", "/", "e", "enter", "F")
	for b.Loop() {
		onTerminal{d.App}.View()
	}
}

// BenchmarkSeek measures the frame that answers a seek, and separately the figures that follow in the background.
func BenchmarkSeek(b *testing.B) {
	d := openLongStream(b, "live", 200_000)
	b.Run("frame", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			d.Update(tea.KeyMsg{Type: []tea.KeyType{tea.KeyLeft, tea.KeyRight}[i%2]})
			d.View()
		}
	})
	b.Run("figures", func(b *testing.B) {
		t := d.session.tab()
		for b.Loop() {
			t.stream.ReportAt(t.events.End() * 24 / 25)
		}
	})
}
