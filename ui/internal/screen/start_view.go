package screen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/key"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/history"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

const (
	labelWidth = 15 // with the bar that stands before a field
	// A terminal of at least this width has room for what each field means, beside it.
	widthForMeanings, meaningWidth = 130, 64
	// A terminal of at least this height has room for blank rows, and for a system prompt of several.
	heightForSpacing = 32
	// The menu keeps this many rows while it has the focus, even if the form must scroll away.
	fewestMenuRows = 3
)

// A clickTarget is a part of the start page that answers to a click in one of its columns.
type clickTarget struct {
	layout.Rect
	click func(column int)
}

// A formDrawing is the start page between its title and its menu, before it is scrolled.
type formDrawing struct {
	lines    []string
	targets  []clickTarget
	focusEnd int // the line after the focused field
}

func (d *formDrawing) add(lines ...string) { d.lines = append(d.lines, lines...) }

// addTarget covers some columns of the lines that are added next. Of two that overlap, the earlier gets the click.
func (d *formDrawing) addTarget(x, width, height int, click func(column int)) {
	d.targets = append(d.targets, clickTarget{layout.Rect{X: x, Y: len(d.lines), Width: width, Height: height}, click})
}

func (p *startPage) view(width, height int) []string {
	const titleAndFooter = 2
	form, room := p.drawForm(width, height), max(0, height-titleAndFooter)
	if !p.isTyping() {
		form.focusEnd = len(form.lines) + fewestMenuRows
	}
	scrolled := clamp(form.focusEnd-room, 0, len(form.lines))
	title := titleBar(theme.Faint.Paint("A read is not an event, and an event is not a token."), "", width)
	top := append([]string{title}, layout.CutLines(form.lines[scrolled:], width)...)
	p.targets, p.menuTop = form.targets, len(top)
	for i := range p.targets {
		p.targets[i].Y += 1 - scrolled
	}
	return pageLines(top, []string{p.footer(width)}, height, func(rows int) []string {
		return p.menu.draw(width, rows, !p.isTyping())
	})
}

func (p *startPage) drawForm(width, height int) *formDrawing {
	d, fileRow := &formDrawing{}, len(p.rows)-1
	var spacing []string
	if height >= heightForSpacing {
		spacing = []string{""}
	}
	d.add(spacing...)
	meaning := ""
	if p.focus < fileRow && p.focused() != p.form.prompt && width < widthForMeanings {
		meaning = theme.Faint.Paint(p.rows[p.focus].meaning)
	}
	d.add(" " + layout.Rule("Ask a server", meaning, width-2))
	for i, row := range p.rows[:fileRow] {
		if row.field == p.form.endpoint || row.field == p.form.maxTokens || row.field == p.form.system || i == 0 {
			d.add(spacing...)
		}
		p.drawRow(d, i, width, p.heightOf(row.field, height))
	}
	d.add(spacing...)
	d.addTarget(0, labelWidth, 1, func(int) { p.app.warn(p.send()) })
	button := "  " + theme.Strong.Paint("[ Send ]")
	d.add(layout.Beside([]string{button}, labelWidth, p.summary(width-labelWidth-1))...)
	d.add(spacing...)
	d.add(" " + layout.Rule("Or replay a file or a demo", p.menu.position(), width-2))
	d.add(spacing...)
	p.drawRow(d, fileRow, width, 1)
	d.add(spacing...)
	return d
}

// heightOf is the number of rows that a field has on a terminal of some height.
func (p *startPage) heightOf(f field, height int) int {
	const rowsPerPromptRow, tallestPrompt = 10, 6
	switch {
	case f == p.form.prompt:
		return clamp(height/rowsPerPromptRow, 1, tallestPrompt)
	case f == p.form.system && height >= heightForSpacing:
		return 2
	}
	return 1
}

// drawRow adds a field with its label, the number of values that can be picked for it, and what it means.
func (p *startPage) drawRow(d *formDrawing, index, width, height int) {
	const offersWidth, narrowestField = 13, 24
	row, isFocused, right := p.rows[index], index == p.focus, ""
	label, bar := "  "+row.label, theme.Faint.Paint("│ ")
	if isFocused {
		label, bar, d.focusEnd = theme.Brand.Paint("▸ "+row.label), theme.Brand.Paint("┃ "), len(d.lines)+height
	}
	fieldWidth := width - labelWidth - 1
	if width >= widthForMeanings {
		fieldWidth, right = fieldWidth-meaningWidth, "    "+theme.Faint.Paint(row.meaning)
	}
	if offers := p.form.offersFor(row.field, p.recent); len(offers) > 0 && fieldWidth-offersWidth >= narrowestField {
		fieldWidth -= offersWidth
		mark := fmt.Sprintf("%d %s ▾", len(offers), p.offersName(row.field))
		right = layout.AlignRight(theme.Faint.Paint(mark), offersWidth) + right
		d.addTarget(labelWidth+fieldWidth, offersWidth, 1, func(int) {
			p.focusOn(index)
			p.showOffers()
		})
	}
	d.addTarget(0, width, height, func(column int) {
		p.focusOn(index)
		if choices, ok := row.field.(*choiceField); ok {
			choices.click(column-labelWidth, fieldWidth)
		}
	})
	if line, ok := row.field.(*lineField); ok && isFocused {
		completion, _ := p.completion()
		line.completion = theme.Safe(completion.name)
	}
	lines := layout.Fill(row.draw(max(fieldWidth, 1), height, isFocused), height)
	for i := range lines {
		lines[i] = layout.Fit(label, labelWidth-layout.Width(bar)) + bar + layout.Fit(lines[i], fieldWidth) + right
		label, right = "", ""
	}
	d.add(lines...)
}

func (p *startPage) offersName(f field) string {
	if f == p.form.provider {
		return "presets"
	}
	return "recent"
}

// summary says in two lines where the request would go and with which credentials, or why it cannot be sent.
func (p *startPage) summary(width int) []string {
	const height = 2
	options, withheld, err := p.form.options()
	var c *client.Client
	if err == nil {
		c, err = client.New(options)
	}
	switch {
	case errors.Is(err, client.ErrNoEndpoint):
		return layout.Fill([]string{theme.Faint.Paint("needs an endpoint or a provider")}, height)
	case err != nil:
		return layout.Fill(layout.Abridge(layout.Wrap(theme.Warn, "! "+err.Error(), width), width, height), height)
	}
	request := c.Describe(client.Call{})
	private := slices.DeleteFunc(slices.Sorted(maps.Keys(request.Headers)), probe.IsPlainHeader)
	var credentials []string
	if len(withheld) > 0 {
		names := strings.Join(slices.Compact(withheld), ", ")
		credentials = append(credentials, theme.Warn.Paint("! not sent to this host: "+theme.Safe(names)))
	}
	if len(private) > 0 {
		credentials = append(credentials, theme.Faint.Paint("with "+theme.Safe(strings.Join(private, ", "))))
	}
	address := theme.Faint.Paint("to " + theme.Safe(format.List(request.URL, request.Dialect)))
	return layout.CutLines([]string{address, strings.Join(credentials, "  ")}, width)
}

// footer offers F1 and ctrl+c, since in a field ? and q are letters.
func (p *startPage) footer(width int) string {
	enter, focused := withHelp(keys.open, "enter", "send"), p.focused()
	var own []key.Binding
	switch focused.(type) {
	case *areaField:
		own = []key.Binding{newLineKey}
	case *choiceField:
		own = []key.Binding{chooseKey}
	case *headerField:
		if own = []key.Binding{removeHeaderKey}; p.form.headers.text() != "" {
			enter, own = withHelp(enter, "enter", "add"), nil
		}
	}
	if len(p.form.offersFor(focused, p.recent)) > 0 {
		own = slices.Insert(own, 0, withHelp(offersKey, "ctrl+r", p.offersName(focused)))
	}
	if _, canComplete := p.completion(); canComplete {
		own = slices.Insert(own, 0, completeKey)
	}
	last := []key.Binding{withHelp(replayKey, "pgdn", "demos")}
	if focused == nil || focused == p.file {
		enter, last = keys.open, nil
	}
	if p.app.canGoBack() {
		last = []key.Binding{keys.back}
	}
	optional := slices.Concat([]key.Binding{enter, withHelp(keys.cycle, "↑↓", "move")}, own, last)
	return keyLine(width, optional, bind("F1", "help", "f1"), bind("ctrl+c", "quit", "ctrl+c"))
}

var removeHeaderKey = bind("backspace", "remove", "backspace")

func (p *startPage) help() pageHelp {
	var terms []term
	for _, row := range p.rows {
		terms = append(terms, term{row.label, row.meaning})
	}
	const (
		keysMeaning = "A key goes only to the host that it was given with, or was first sent to. " + keyVariable +
			" goes only to the host of --url, --provider or TOKBEAT_URL, and a vendor's variable only to that " +
			"vendor. To send a key to another host, type its header there."
		recentMeaning = "Prompts, endpoints and models are kept in tokbeat/history.jsonl in your state folder, " +
			"with no key and no header. " + history.OffVariable + "=1 switches that off."
	)
	terms = append(terms, term{"•••", "What could be a key. " + keysMeaning}, term{"recent ▾", recentMeaning})
	return pageHelp{name: "start", terms: terms, keys: [][]key.Binding{
		{withHelp(keys.open, "enter", "send, open"), withHelp(keys.cycle, "tab ↑↓", "move"), replayKey, newLineKey},
		{chooseKey, completeKey, withHelp(offersKey, "ctrl+r", "recent, presets"), bind("ctrl+u", "clear", "ctrl+u")},
	}}
}
