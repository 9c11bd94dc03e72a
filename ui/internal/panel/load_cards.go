package panel

import (
	"fmt"
	"strconv"

	"tokbeat/probe/load"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// Cards is the panel that sets the whole server's rate beside what each user gets.
func (s LoadScene) Cards(width, height int) []string {
	total, user, requests := s.totalCard(), s.userCard(), s.requestsCard()
	if width < widthForCards || height < CardsHeight {
		lines := []string{labelled("all users  ", total.Lines[0]), user.Lines[0], requests.Lines[0]}
		return layout.CutLines(layout.Indent(" ", lines[:min(len(lines), height)]), width)
	}
	return layout.BoxRow(width, total, user, requests)
}

func (s LoadScene) totalCard() layout.Box {
	formula := format.TotalFormula(s.Step)
	if s.Step.Window == 0 {
		formula = theme.Faint.Paint("none has ended yet")
	}
	rate := emphasise(theme.Good, format.Number(s.Step.OutputRate)+" tok/s")
	lines := []string{rate, theme.Faint.Paint(format.TotalDefinition), formula}
	card := layout.Box{Ink: theme.Good, Title: "All users together", Lines: lines, Weight: 25}
	if s.InFlight > 0 {
		card.Remark = labelled("now ", format.Count(load.TokensInLastSecond(s.Requests, s.Now))+" tok/s")
	}
	return card
}

func (s LoadScene) userCard() layout.Box {
	return layout.Box{Ink: theme.Decode, Title: "Each user, median", Weight: 29, Lines: []string{
		labelled("decode     ", emphasise(theme.Decode, format.Rate(s.Step.DecodeRate.Median()))),
		labelled("end-to-end ", theme.EndToEnd.Paint(format.Rate(s.Step.E2ERate.Median()))),
		labelled("TTFT       ", format.Time(s.Step.TTFT.Median())),
	}}
}

func (s LoadScene) requestsCard() layout.Box {
	counts := s.Step.Requests
	failed := strconv.Itoa(counts.Failed) + " failed"
	if counts.Failed > 0 {
		failed = theme.Bad.Paint(failed)
	}
	return layout.Box{Ink: theme.Strong, Title: "Requests", Weight: 26, Lines: []string{
		fmt.Sprintf("%d ok  %s", counts.OK, failed),
		labelled("in flight ", strconv.Itoa(s.InFlight)),
		labelled("goodput   ", format.Number(s.Step.Goodput)+" req/s"),
	}}
}
