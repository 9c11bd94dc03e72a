// Package theme has the colours, and makes other people's text safe for a terminal.
package theme

import (
	"strings"
	"sync"
	"unicode"

	"github.com/charmbracelet/lipgloss"
)

// An Ink is what a piece of text means. Colour never carries a meaning alone.
type Ink uint8

// The inks.
const (
	Plain Ink = iota
	Faint
	Strong
	Brand
	Answer
	Reasoning
	Multi
	Decode
	EndToEnd
	Good
	Warn
	Bad
	Selected
	inks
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
	}
	return lipgloss.NewStyle()
}

// codes asks lipgloss once for what goes around each ink's text, since a frame paints hundreds of pieces.
var codes = sync.OnceValue(func() (all [inks][2]string) {
	for ink := range inks {
		all[ink][0], all[ink][1], _ = strings.Cut(ink.Style().Render("x"), "x")
	}
	return all
})

// Paint colours one line of text.
func (i Ink) Paint(text string) string {
	if text == "" {
		return ""
	}
	around := codes()[i]
	return around[0] + text + around[1]
}

// Safe replaces whatever a terminal would act on, line breaks included, with visible marks.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '↵'
		case r == '\t':
			return ' '
		case r == '\x1b':
			return '␛'
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u2028', r == '\u2029':
			return '·'
		}
		return r
	}, text)
}

// SafeLines is Safe for text whose line breaks are wanted.
func SafeLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}
