// Package theme has the colours, and makes text from a server or a file safe for a terminal.
package theme

import (
	"strings"
	"sync"

	"github.com/charmbracelet/lipgloss"
)

// An Ink is a style that is named for what its text means. Wherever one is used, a glyph or a word says the same, so
// that the screen can be read without colour.
type Ink uint8

// The inks.
const (
	Plain Ink = iota
	Faint
	Strong
	Brand
	Answer
	Reasoning
	Multi // a chunk of several tokens
	Decode
	EndToEnd
	Good
	Warn
	Bad
	Selected
	Match   // what a search has found
	InRange // text that is in the selected range
	inkCount
)

// Style returns an ink's style. Every colour is of middling brightness, so one
// palette reads on dark and on light, and the terminal need not be asked which it is.
func (i Ink) Style() lipgloss.Style {
	colour := func(xterm, basic, hex string) lipgloss.Style {
		return lipgloss.NewStyle().Foreground(lipgloss.CompleteColor{TrueColor: hex, ANSI256: xterm, ANSI: basic})
	}
	switch i {
	case Faint:
		return colour("244", "8", "#7d8590")
	case Strong:
		return lipgloss.NewStyle().Bold(true)
	case Brand:
		return colour("32", "4", "#2f87d9").Bold(true)
	case Answer:
		return colour("31", "6", "#1594ab")
	case Reasoning:
		return colour("134", "5", "#a267d8")
	case Multi, Warn:
		return colour("166", "3", "#cc7009")
	case Decode:
		return colour("32", "4", "#2f87d9")
	case EndToEnd:
		return colour("168", "5", "#d6548f")
	case Good:
		return colour("29", "2", "#27994f")
	case Bad:
		return colour("196", "1", "#e5484d")
	case Selected:
		return lipgloss.NewStyle().Reverse(true)
	case Match:
		amber := lipgloss.CompleteColor{TrueColor: "#f0b429", ANSI256: "214", ANSI: "3"}
		return colour("16", "0", "#000000").Background(amber)
	case InRange:
		return Decode.Style().Underline(true)
	}
	return lipgloss.NewStyle()
}

// escapes are the sequences that go before and after an ink's text.
type escapes struct{ start, end string }

// inkEscapes has lipgloss render each ink only once, because Render is too slow for the hundreds of texts in a frame.
var inkEscapes = sync.OnceValue(func() (all [inkCount]escapes) {
	for ink := range inkCount {
		all[ink].start, all[ink].end, _ = strings.Cut(ink.Style().Render("x"), "x")
	}
	return all
})

// Paint colours one line of text.
func (i Ink) Paint(text string) string {
	if text == "" {
		return ""
	}
	around := inkEscapes()[i]
	return around.start + text + around.end
}
