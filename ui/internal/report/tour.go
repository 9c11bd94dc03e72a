package report

import (
	"fmt"
	"slices"

	"tokbeat/ui/internal/panel"
	"tokbeat/ui/internal/tour"
)

// Tour is every step of a tour, one after the other.
func Tour(t *tour.Tour) string {
	const pictureRows = 13
	blocks := [][]string{append(titled(t.Title, nil), panel.TourWarnings(t.Doubts, width)...)}
	for i, step := range t.Steps {
		title := fmt.Sprintf("%d. %s", i+1, step.Title)
		blocks = append(blocks,
			section(title, panel.TourRemark(t, step), panel.TourSentence(step, width)),
			panel.TourFigures(step.Cards),
			slices.Concat(
				panel.TourPicture(t, step.Picture, width, pictureRows),
				panel.TourWarnings([]string{step.Warning}, width)))
	}
	return joinBlocks(blocks...)
}
