package screen

import (
	"fmt"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
)

func openLongStream(b *testing.B, view string, events int) *driver {
	b.Helper()
	lipgloss.SetColorProfile(termenv.TrueColor)
	d := drive(b.Context(), Config{View: view}, showing(longStream(events)))
	d.resize(120, 40)
	return d.wait(time.Minute)
}

func BenchmarkFrame(b *testing.B) {
	for _, view := range Views()[:4] {
		for _, events := range []int{1000, 100_000} {
			b.Run(fmt.Sprint(view, "/", events), func(b *testing.B) {
				d := openLongStream(b, view, events)
				for b.Loop() {
					onTerminal{d.App}.View()
				}
			})
		}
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
