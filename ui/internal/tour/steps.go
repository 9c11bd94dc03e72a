package tour

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/plot"
	"tokbeat/ui/internal/theme"
)

func (t *Tour) waitCard() Card {
	wait := plot.Measured(t.EventIndex, t.Report, t.End(), 0).Wait
	card := Card{Name: "Wait", Value: format.Time(wait.Length), Formula: "first token − sent"}
	if t.Report.Window.Hidden {
		card.Formula = "answer's start − sent"
	}
	return card
}

func (t *Tour) decodeCard(name string) Card {
	return Card{name, format.Rate(t.Report.Metrics.DecodeRate), format.DecodeFormula(t.Report.Window), theme.Decode}
}

func (t *Tour) endToEndCard() Card {
	return endToEndCardOf("End-to-end rate", t.Report.Metrics, t.Report.Window)
}

func endToEndCardOf(name string, m probe.Metrics, window probe.Window) Card {
	return Card{name, format.Rate(m.E2ERate), format.EndToEndFormula(window, m.E2E), theme.EndToEnd}
}

// shownTokens names the tokens of a decode window, which are not all of them if some were hidden.
func shownTokens(window probe.Window) string {
	if format.HiddenTokens(window) != "" {
		return format.Count(window.Tokens) + " visible tokens"
	}
	return format.Count(window.Tokens) + " tokens"
}

func (t *Tour) wait() Step {
	card := t.waitCard()
	sentence := "After the request, no text comes for %s: that wait is the time to first token, or TTFT."
	if t.Report.Window.Hidden {
		sentence = "The answer begins only %s after the request, because the model first reasons in tokens that " +
			"it does not stream."
	}
	return Step{Title: "The wait", Sentence: fmt.Sprintf(sentence, card.Value), Cards: [3]Card{card}, Picture: TheWait}
}

func (t *Tour) decode() Step {
	const sentence = "From the first of its %s to the last, the reply takes %s: the pace of that part alone is the " +
		"decode rate."
	window := t.Report.Window
	return Step{
		Title: "The decode rate", Sentence: fmt.Sprintf(sentence, shownTokens(window), format.Time(window.Span)),
		Cards: [3]Card{t.waitCard(), t.decodeCard("Decode rate")}, Picture: TheDecodeLine,
	}
}

func (t *Tour) endToEnd() Step {
	const sentence = "Start the clock at the request, and the very same reply is %s tokens in %s: the end-to-end " +
		"rate also counts the wait%s."
	r, hidden := t.Report, ""
	if format.HiddenTokens(r.Window) != "" {
		hidden = " and the hidden tokens"
	}
	return Step{
		Title:    "The end-to-end rate",
		Sentence: fmt.Sprintf(sentence, format.Count(r.Window.Total), format.Time(r.Metrics.E2E), hidden),
		Cards:    [3]Card{t.waitCard(), t.decodeCard("Decode rate"), t.endToEndCard()},
		Picture:  BothLines,
	}
}

func (t *Tour) lengths() Step {
	const noticeableShare = 0.05
	short, long := t.Short, t.Long
	before, outcome := "wait", "the pace is the same, and yet the end-to-end rate would be %s or %s."
	if hidden := format.HiddenTokens(short.Window); hidden != "" {
		before = "wait and " + hidden
	}
	if math.Abs(long.Metrics.E2ERate.Value/short.Metrics.E2ERate.Value-1) < noticeableShare {
		outcome = "for this reply the end-to-end rate would barely move, at %s or %s."
	}
	shortCard := endToEndCardOf("Short: end-to-end", short.Metrics, short.Window)
	shortCard.Ink = ShortInk
	both := t.decodeCard("Both: decode")
	both.Formula = "1 token / " + format.Time(t.Report.Metrics.TPOT)
	return Step{
		Title: "What if: short or long", IsWhatIf: true, Picture: ShortAndLong,
		Sentence: fmt.Sprintf("What if the same %s came before %s, or before %s: "+outcome,
			before, shownTokens(short.Window), format.Count(long.Window.Tokens),
			format.BareRate(short.Metrics.E2ERate), format.Rate(long.Metrics.E2ERate)),
		Cards: [3]Card{shortCard, both, endToEndCardOf("Long: end-to-end", long.Metrics, long.Window)},
	}
}

func (t *Tour) chunks() Step {
	const mostStopTokens = 2
	r, chunks := t.Report, 0
	t.ChunkRate, chunks = r.ChunkRate()
	sentence := "A chunk is not a token: these %s came in %d chunks, so a script that counts chunks gets yet " +
		"another number."
	switch surplus := r.Window.Tokens.Value - float64(chunks); {
	case surplus == 0 && r.Window.Tokens.Estimated:
		sentence = "Here %s came in %d chunks, so counting chunks agrees with that estimate, though only the " +
			"server's own count could confirm either."
	case surplus == 0:
		sentence = "Here %s came in %d chunks, so counting chunks happens to agree, which it would not if the " +
			"server sent several tokens at a time."
	case surplus < 0 || r.Counts.MultiTokenEvents > 0:
	case surplus <= mostStopTokens && !r.Window.Tokens.Estimated:
		sentence = "The count is %s, but only %d chunks came, as when a stop token is counted and never sent: " +
			"counting chunks gives yet another number."
	default:
		sentence = "The count is %s, but only %d chunks came, and their text does not show why: counting chunks " +
			"gives yet another number."
	}
	asTokens := probe.Window{Tokens: probe.Known(float64(chunks)), Span: r.Window.Span}
	rate := format.BareRate(t.ChunkRate) + " chunks/s"
	card := Card{"Counting chunks", rate, format.DecodeFormula(asTokens), theme.Multi}
	return Step{
		Title: "Counting chunks", Sentence: fmt.Sprintf(sentence, shownTokens(r.Window), chunks),
		Cards: [3]Card{card, t.decodeCard("Decode rate"), t.endToEndCard()}, Picture: TheChunks,
	}
}

// ToolsWithRates are the tools that would print a rate for the stream, the highest first.
func (t *Tour) ToolsWithRates() []probe.ToolRow {
	tools := slices.DeleteFunc(slices.Clone(t.Report.Tools), func(tool probe.ToolRow) bool { return !tool.Rate.Known })
	slices.SortStableFunc(tools, func(a, b probe.ToolRow) int { return cmp.Compare(b.Rate.Value, a.Rate.Value) })
	return tools
}

// RateFormula is the last of a tool's formulas, which is that of its rate if it prints one.
func RateFormula(tool probe.ToolRow) string {
	formulas := strings.Split(tool.Formula, "; ")
	return formulas[len(formulas)-1]
}

func (t *Tour) tools() Step {
	const sentence = "Well-known tools would print anything from %s to %s for this one reply, because they differ " +
		"in which tokens they count and over what time."
	step := Step{Title: "Other tools", Picture: TheTools}
	step.Sentence = "No well-known tool would print a rate for this reply."
	if tools := t.ToolsWithRates(); len(tools) > 0 {
		highest, lowest := tools[0], tools[len(tools)-1]
		step.Sentence = fmt.Sprintf(sentence, format.BareRate(lowest.Rate), format.Rate(highest.Rate))
		step.Cards = [3]Card{
			{"Lowest: " + lowest.ID, format.Rate(lowest.Rate), RateFormula(lowest), theme.Answer},
			{"Highest: " + highest.ID, format.Rate(highest.Rate), RateFormula(highest), theme.Answer},
		}
	}
	return step
}

// Total writes the server's total for the users together. Unlike one stream's rate, it may be of any size.
func (t *Tour) Total() string { return format.TotalRate(t.Report.TotalRate(Users)) }

// Sum writes out how the users' end-to-end rates make the total.
func (t *Tour) Sum() string {
	each, total := t.Report.Metrics.E2ERate, t.Report.TotalRate(Users)
	sign := " = "
	if asWritten, err := strconv.ParseFloat(units.Number(each.Value), 64); err != nil ||
		units.Number(Users*asWritten) != units.Number(total.Value) {
		sign = " ≈ "
	}
	each.Estimated = false // The total has the mark, and ten more would not fit a line.
	return strings.Join(slices.Repeat([]string{format.BareRate(each)}, Users), " + ") + sign + format.Number(total)
}

func (t *Tour) users() Step {
	const sentence = "What if %d users each got this reply at the same time: the server's total would be %s, and " +
		"yet no one's reply would come any faster."
	r := t.Report
	each := endToEndCardOf("Each: end-to-end", r.Metrics, r.Window)
	total := Card{"Server's total", t.Total(), fmt.Sprint(Users, " × ", each.Formula), theme.Good}
	return Step{
		Title: "What if: " + units.Count(Users, "user"), IsWhatIf: true, Picture: TheUsers,
		Sentence: fmt.Sprintf(sentence, Users, t.Total()),
		Cards:    [3]Card{total, t.decodeCard("Each: decode"), each},
		Warning:  "Real load slows each user, so expect less. tokbeat load measures how much.",
	}
}
