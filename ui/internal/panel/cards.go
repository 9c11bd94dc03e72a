package panel

import (
	"cmp"
	"strconv"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// CardsHeight is the number of rows that a row of cards takes. Given fewer, or too narrow a width, the cards become
// three lines with no borders.
const CardsHeight = 5

const (
	widthForCards      = 76
	widthForTokensCard = 116
)

// cardFigures are the numbers on a stream's cards, which are either measured or those of a what-if.
type cardFigures struct {
	probe.Metrics
	clock      probe.Clock
	window     probe.Window
	output     probe.Figure
	serverTPOT probe.Figure
	waited     string        // the time since the request while there is no token yet, and otherwise ""
	isPartial  bool          // the rest of the screen shows more of the stream than the cards do
	report     *probe.Report // for the card of token counts; nil in a what-if, which has none

	digitSize int // of the two rates in large type, or 0 to have them small
}

func (s Scene) cardFigures() cardFigures {
	r := s.SoFar
	figures := cardFigures{
		Metrics:    r.Metrics,
		clock:      r.Clock,
		window:     r.Window,
		output:     r.TrustedOutput(),
		serverTPOT: r.Server.TPOT,
		isPartial:  s.ShowsAll && s.isRunning() && r.Timed(),
		report:     r,
	}
	figures.DecodeRate.Caveat = cmp.Or(figures.DecodeRate.Caveat, s.wholeCaveat())
	if r.Counts.OutputEvents == 0 && s.isRunning() && r.Timed() && r.Origin != probe.OriginUnknown {
		figures.waited = units.Duration(s.Now)
	}
	return figures
}

// Cards is the panel of the wait and both rates, each rate with its formula and the numbers put in.
func (s Scene) Cards(width, height int) []string { return s.cardFigures().drawCards(width, height) }

func (f cardFigures) drawCards(width, height int) []string {
	if width < widthForCards || height < CardsHeight {
		return f.drawCompact(width, height)
	}
	cards := []layout.Box{f.waitCard(), f.decodeCard(), f.endToEndCard()}
	if f.digitSize > 0 && height >= CardsHeight-1+largeTextRows(f.digitSize) {
		f.enlarge(cards, width/len(cards))
	} else if width >= widthForTokensCard && f.report != nil {
		cards = append(cards, tokensCard(f.report))
	}
	return layout.BoxRow(width, cards...)
}

// enlarge gives the three cards one width, and puts each one's main figure in large type in place of its first line.
func (f cardFigures) enlarge(cards []layout.Box, cardWidth int) {
	figures := []string{cmp.Or(f.waited, format.Time(f.TTFT)), format.Rate(f.DecodeRate), format.Rate(f.E2ERate)}
	for i, figure := range figures {
		card := &cards[i]
		card.Lines, card.Weight = append(largeFigure(card.Ink, figure, f.digitSize, cardWidth), card.Lines[1:]...), 1
	}
	cards[0].Title = "Wait (TTFT) and tokens"
	if f.DecodeRate.Known {
		cards[1].Remark = cmp.Or(cards[1].Remark, labelled("TPOT ", format.Time(f.TPOT)))
	}
}

func (f cardFigures) drawCompact(width, height int) []string {
	line := func(figure, detail string) string { return appendIfFits(" "+figure, "  "+detail, width) }
	rate := func(rate probe.Figure) string { return theme.Strong.Paint(format.Rate(rate)) }
	lines := []string{
		line(f.ttftLine(), f.countLine()),
		line(theme.Decode.Paint("Decode     ")+rate(f.DecodeRate), f.decodeFormula()),
		line(theme.EndToEnd.Paint("End-to-end ")+rate(f.E2ERate), f.endToEndFormula()),
	}
	return lines[:min(len(lines), height)]
}

func (f cardFigures) ttftLine() string {
	if f.waited != "" {
		return labelled("TTFT  ", theme.Warn.Paint(f.waited+" …"))
	}
	return labelled("TTFT  ", theme.Strong.Paint(format.Time(f.TTFT)))
}

func (f cardFigures) countLine() string { return labelled("N     ", format.CountWithSource(f.output)) }

func (f cardFigures) waitCard() layout.Box {
	// The formulas on the other cards speak of the first and the last token.
	const figureWidth = 14
	named := func(figure, name string) string {
		return figure + layout.Repeat(" ", max(1, figureWidth-layout.Width(figure))) + theme.Faint.Paint(name)
	}
	e2e := labelled("E2E   ", format.Time(f.E2E))
	lines := []string{named(f.ttftLine(), "first"), named(e2e, "last"), f.countLine()}
	card := layout.Box{Ink: theme.Strong, Title: "Wait and tokens", Lines: lines, Weight: 24}
	if f.FirstAnswer.Known && f.FirstAnswer.Value != f.TTFT.Value {
		card.Remark = "answer " + format.Time(f.FirstAnswer)
	}
	return card
}

func (f cardFigures) decodeFormula() string {
	if !f.DecodeRate.Known {
		return theme.Faint.Paint("unknown")
	}
	formula := format.DecodeFormula(f.window)
	if f.window.Untimed > 0 { // The word explains why this N is not the one on the other cards.
		formula += theme.Faint.Paint(" timed")
	} else if f.window.Hidden || f.window.Tokens.Value != f.window.Total.Value {
		formula += theme.Faint.Paint(" visible")
	}
	return formula
}

func (f cardFigures) decodeCard() layout.Box {
	rate := emphasise(theme.Decode, format.Rate(f.DecodeRate))
	if f.DecodeRate.Known {
		rate += "  " + labelled("TPOT ", format.Time(f.TPOT))
	}
	lines := []string{rate, theme.Faint.Paint(format.DecodeDefinition), f.decodeFormula()}
	card := layout.Box{Ink: theme.Decode, Title: f.rateTitle("Decode rate"), Lines: lines, Weight: 29}
	if card.Remark = f.rateRemark(f.DecodeRate); card.Remark == "" && f.serverTPOT.Known {
		card.Remark = labelled("server's TPOT ", format.Time(f.serverTPOT))
	}
	return card
}

func (f cardFigures) rateTitle(name string) string {
	return format.WithPlace(name, format.ShortMeasuredAt(f.clock))
}

// rateRemark warns that a rate is not to be taken as it stands. The explanation under the cards has the caveat.
func (f cardFigures) rateRemark(rate probe.Figure) string {
	var remarks []string
	if f.isPartial {
		remarks = append(remarks, theme.Faint.Paint("so far"))
	}
	if rate.Known && rate.Caveat != "" {
		remarks = append(remarks, theme.Warn.Paint("! has a caveat"))
	}
	return format.List(remarks...)
}

func (f cardFigures) endToEndFormula() string {
	if !f.E2ERate.Known {
		return theme.Faint.Paint("unknown")
	}
	return format.EndToEndFormula(f.window, f.E2E)
}

func (f cardFigures) endToEndCard() layout.Box {
	rate := emphasise(theme.EndToEnd, format.Rate(f.E2ERate))
	lines := []string{rate, theme.Faint.Paint(format.EndToEndDefinition), f.endToEndFormula()}
	card := layout.Box{Ink: theme.EndToEnd, Title: f.rateTitle("End-to-end"), Lines: lines, Weight: 27}
	card.Remark = f.rateRemark(f.E2ERate)
	return card
}

func tokensCard(r *probe.Report) layout.Box {
	const leftWidth = 16
	line := func(leftName, left, rightName, right string) string {
		return layout.Fit(labelled(leftName, left), leftWidth) + labelled(rightName, right)
	}
	tokens := r.Tokens
	return layout.Box{Ink: theme.Strong, Title: "Tokens", Weight: 36, Lines: []string{
		line("input    ", format.Count(tokens.Input), "cached     ", format.Count(tokens.Cached)),
		line("output   ", format.Count(tokens.Output), "reasoning  ", format.Count(tokens.Reasoning)),
		line("estimate ", format.Count(tokens.Estimate), "in chunks  ", strconv.Itoa(r.Counts.OutputEvents)),
	}}
}

// emphasise paints a card's main figure in bold and in colour.
func emphasise(ink theme.Ink, text string) string { return ink.Paint(theme.Strong.Paint(text)) }
