package panel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
	"tokbeat/ui/internal/tour"
)

// TourView draws one step of a tour. Each part has the same rows in every step, so that from one step to the next only
// what is new moves, and a slope stays the same.
func TourView(t *tour.Tour, stepIndex, width, height int) *layout.Frame {
	const maxDoubtRows = 2
	step, digitSize := t.Steps[stepIndex], tourDigitSize(width, height)
	frame := layout.NewFrame(width, height)
	frame.Margin = 1
	frame.Add("heading", func(width, height int) []string {
		return layout.Abridge(tourHeading(t, step, digitSize > 1, width), width, height)
	})
	frame.Add("sentence", func(width, height int) []string {
		rows := 0
		for _, other := range t.Steps {
			rows = max(rows, len(TourSentence(other, width)))
		}
		return layout.Abridge(layout.Fill(TourSentence(step, width), rows), width, height)
	})
	frame.Skip(digitSize / 2)
	frame.Margin = 0
	frame.Add("cards", func(width, height int) []string { return tourCards(step.Cards, digitSize, width, height) })
	frame.Margin = 1
	frame.Skip(digitSize / 2)

	doubts := layout.Abridge(TourWarnings(t.Doubts, frame.FreeWidth()), frame.FreeWidth(), maxDoubtRows)
	warnings := append(TourWarnings([]string{step.Warning}, frame.FreeWidth()), doubts...)
	frame.AddUpTo(frame.FreeRows()-len(warnings), "picture", func(width, height int) []string {
		return layout.Fill(TourPicture(t, step.Picture, width, height), height)
	})
	frame.Add("warnings", func(width, height int) []string { return layout.Abridge(warnings, width, height) })
	return frame
}

// tourDigitSize is larger than that of the Rates view, since a tour shows less and is seen from further away.
func tourDigitSize(width, height int) int {
	switch {
	case width >= 180 && height >= 48:
		return 3
	case width >= 120 && height >= 36:
		return 2
	case width >= widthForCards && height >= 20:
		return 1
	}
	return 0
}

// TourRemark says of a step whether its figures were measured, and if so how.
func TourRemark(t *tour.Tour, step tour.Step) string {
	if step.IsWhatIf {
		return theme.Warn.Paint("a what-if, not measured")
	}
	return theme.Faint.Paint(t.Source)
}

func tourHeading(t *tour.Tour, step tour.Step, isLarge bool, width int) []string {
	if !isLarge {
		return []string{layout.Rule(theme.Brand.Paint(step.Title), TourRemark(t, step), width)}
	}
	lines := largeText(step.Title, 1)
	for i, line := range lines {
		lines[i] = theme.Strong.Paint(line)
	}
	lines[len(lines)-1] = layout.Spread(lines[len(lines)-1], TourRemark(t, step), width)
	return append(lines, "")
}

// TourSentence keeps each number on the same line as its unit.
func TourSentence(step tour.Step, width int) []string {
	const noBreakSpace = "\u00a0"
	lines := layout.Wrap(theme.Strong, spaceBeforeUnit.ReplaceAllString(step.Sentence, "$1"+noBreakSpace+"$2"), width)
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, noBreakSpace, " ")
	}
	return lines
}

var spaceBeforeUnit = regexp.MustCompile(`(\d) (s|ms|tok/s)\b`)

// TourWarnings leaves out any that is empty.
func TourWarnings(sentences []string, width int) (lines []string) {
	for _, sentence := range sentences {
		if sentence != "" {
			lines = append(lines, warning(theme.Warn, sentence, width)...)
		}
	}
	return lines
}

// tourCards gives each card a third of the width, whether or not the others are there.
func tourCards(cards [3]tour.Card, digitSize, width, height int) []string {
	const otherRows = 3 // the borders and the formula
	underDigits := layout.Fill(nil, digitSize/2)
	rows := largeTextRows(digitSize) + len(underDigits) + otherRows
	if digitSize == 0 || height < rows {
		return layout.Abridge(layout.Fill(TourFigures(cards), len(cards)), width, height)
	}
	cardWidth := width / len(cards)
	var boxes []layout.Box
	for _, card := range cards {
		if card.Name != "" {
			formula := []string{layout.Cut(card.Formula, cardWidth-layout.BoxLineOverhead)}
			lines := slices.Concat(largeFigure(card.Ink, card.Value, digitSize, cardWidth), underDigits, formula)
			boxes = append(boxes, layout.Box{Ink: card.Ink, Title: card.Name, Lines: lines, Weight: 1})
		}
	}
	return layout.Fill(layout.BoxRow(width*len(boxes)/len(cards), boxes...), rows)
}

// TourFigures is a step's cards with a line for each.
func TourFigures(cards [3]tour.Card) (lines []string) {
	for _, card := range cards {
		if card.Name != "" {
			name, value := card.Ink.Paint(fmt.Sprintf("%-21s", card.Name)), fmt.Sprintf("%-15s", card.Value)
			lines = append(lines, " "+name+theme.Strong.Paint(value)+card.Formula)
		}
	}
	return lines
}
