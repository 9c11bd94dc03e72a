package export

import (
	"io"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// Positions and sizes on the slide, in pixels. slide.svg has the rest.
const (
	slideTextWidth, rateTextWidth = 1168, 370
	slideBodyTop, slideBottom     = 132, 696
	footnoteSize, footnoteHeight  = 20, 26
)

// A slide is what slide.svg shows: a title, both rates beside their chart, and footnotes.
type slide struct {
	Title, Subtitle string
	Rates           []slideRate
	Chart           *chart
	Footnotes       []shape
}

type slideRate struct {
	statedRate
	Y     float64
	Small []shape // the source of the count, or why the rate is unknown; Y counts from that of the rate
}

// SVG writes the chart of the two rates as a 16:9 picture. It fails as CheckChart does.
func SVG(w io.Writer, name string, r *probe.Report) error {
	const titleSize, subtitleSize = 42, 24 // The title is drawn smaller, but in bold.
	const rateHeight, mostRateSpacing = 200, 260
	if err := CheckChart(r); err != nil {
		return err
	}
	s := slide{
		Title:     wrapPixels(format.Title(name, r), titleSize, slideTextWidth, 1)[0],
		Subtitle:  wrapPixels(r.Why, subtitleSize, slideTextWidth, 1)[0],
		Footnotes: footnotes(r),
	}
	height := float64(slideBottom - slideBodyTop - footnoteHeight*len(s.Footnotes))
	s.Chart = newChart(r, height)
	spacing := min(mostRateSpacing, height/2)
	for i, rate := range bothRates(r) {
		top := slideBodyTop + (height-spacing-rateHeight)/2 + float64(i)*spacing
		s.Rates = append(s.Rates, newSlideRate(rate, top))
	}
	return writePage(w, "slide.svg", s)
}

func newSlideRate(rate statedRate, top float64) slideRate {
	const size, lineHeight, underNumbers, underFormula = 18, 22, 192, 162
	text, y := rate.Count, float64(underNumbers)
	if !rate.Known {
		text, y = rate.Reason, underFormula
	}
	drawn := slideRate{statedRate: rate, Y: top}
	for i, line := range wrapPixels(text, size, rateTextWidth, 2) {
		drawn.Small = append(drawn.Small, shape{Y: y + float64(i*lineHeight), Text: line})
	}
	return drawn
}

// footnotes have what a room must know before it trusts the rates, the most important first.
func footnotes(r *probe.Report) (lines []shape) {
	const mostLines, mostLinesEach = 5, 2
	add := func(text, class string) {
		if room := min(mostLinesEach, mostLines-len(lines)); room > 0 && text != "" {
			for _, line := range wrapPixels(text, footnoteSize, slideTextWidth, room) {
				lines = append(lines, shape{Class: class, Text: line})
			}
		}
	}
	for _, caveat := range format.Caveats(r.Metrics) {
		add("Caveat: "+caveat+".", "caveat")
	}
	if verdict := r.Verdict(); verdict.Problem {
		add("Problem: "+verdict.Text, "problem")
	}
	add(r.Request.Note, "faint")
	for i := range lines {
		lines[i].Y = float64(slideBottom - footnoteHeight*(len(lines)-1-i))
	}
	return lines
}

// wrapPixels breaks a text into lines of a width, of which it returns from one to most. A cut ends in "…".
func wrapPixels(text string, fontSize, width float64, most int) []string {
	const maxBytes, widthInProse = 1000, 0.49 // Sentences have more narrow letters than labels, which are half digits.
	cells := int(width / (widthInProse * fontSize))
	lines := layout.Wrap(theme.Plain, theme.Safe(format.Shorten(text, maxBytes)), cells)
	if len(lines) > most {
		lines[most-1] = layout.Cut(lines[most-1]+" "+lines[most]+"…", cells)
	}
	return lines[:min(len(lines), most)]
}
