package panel

import (
	"math"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A rateBar is a name, a bar whose length is a rate, and a text after it. A rate that is unknown has no bar.
type rateBar struct {
	name, text string
	rate       probe.Figure
	ink        theme.Ink
	parts      int // the bar is visibly made of so many equal parts, if over one
}

// rateBars draws bars on one scale, as thick as the height allows. Those of barchart would touch at one row each.
func rateBars(bars []rateBar, width, height int) (lines []string) {
	nameWidth, textWidth, largest, parts := 0, 0, 0.0, 1
	for _, bar := range bars {
		nameWidth, parts = max(nameWidth, layout.Width(bar.name)+layout.ColumnGap), max(parts, bar.parts)
		if bar.rate.Known {
			textWidth, largest = max(textWidth, layout.Width(bar.text)+1), max(largest, bar.rate.Value)
		}
	}
	longest := max(width-nameWidth-textWidth, width/4) / parts * parts
	// A bar's top row is not filled to its top, which keeps the bars apart with no row between them.
	thicknesses := [][]string{{"▆"}, {"▂", "█"}, {"▂", "█", "█"}, {" ", "█", "█", "█"}}
	glyphs := thicknesses[min(max(1, height/len(bars)), len(thicknesses))-1]
	for _, bar := range bars {
		name := layout.Fit(bar.name, nameWidth)
		if !bar.rate.Known {
			lines = append(append(lines, layout.Fill(nil, min(1, len(glyphs)-1))...), name+bar.text)
			continue
		}
		cells := max(1, int(math.Round(bar.rate.Value/largest*float64(longest))))
		for row, glyph := range glyphs {
			if row == len(glyphs)/2 {
				lines = append(lines, name+bar.row(glyph, cells)+" "+bar.text)
			} else {
				lines = append(lines, layout.Repeat(" ", nameWidth)+bar.row(glyph, cells))
			}
		}
	}
	return lines
}

func (b rateBar) row(glyph string, cells int) string {
	if part := cells / max(1, b.parts); b.parts > 1 && part > 1 {
		return b.ink.Paint(layout.Repeat(layout.Repeat(glyph, part-1)+" ", b.parts-1) + layout.Repeat(glyph, part))
	}
	return b.ink.Paint(layout.Repeat(glyph, cells))
}
