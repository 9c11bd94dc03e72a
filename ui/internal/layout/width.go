package layout

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Terminals disagree about the width of a cluster such as "कि" or "👩‍💻". Some measure it whole, as x/ansi and lipgloss
// do, and others add up its code points. This package allows it the larger of the two, so that it fits in either kind
// of terminal, and ForTerminal puts whatever follows it in the column that was allowed for.

// A piece is the smallest part of a line that is never cut: a cluster or an escape sequence.
type piece struct {
	size, width int  // in bytes and in cells
	isDoubtful  bool // a terminal may give it another width
}

// firstPiece measures the start of a text that is not empty.
func firstPiece(text string) piece {
	switch first := text[0]; {
	case first == ansi.ESC:
		_, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, nil)
		return piece{size: max(size, 1)}
	case first < ' ' || first == ansi.DEL:
		return piece{size: 1}
	case first < utf8.RuneSelf:
		return piece{size: 1, width: 1}
	}
	if r, size := utf8.DecodeRuneInString(text); isNarrow(r) {
		if next, _ := utf8.DecodeRuneInString(text[size:]); size == len(text) || isNarrow(next) {
			return piece{size: size, width: 1}
		}
	}
	cluster, whole := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	sum := 0
	for _, r := range cluster {
		sum += runeWidth(r)
	}
	isDoubtful := strings.ContainsFunc(cluster, func(r rune) bool { return !isNarrow(r) })
	return piece{size: len(cluster), width: max(whole, sum), isDoubtful: isDoubtful}
}

// isNarrow reports whether a character is known to take one cell and never to join the one before it.
// The ranges cover what most frames are made of, which spares them the search for clusters.
func isNarrow(r rune) bool {
	const softHyphen = 0xad
	return r < 0x300 && r != softHyphen || // Latin
		r >= 0x2500 && r <= 0x25fc || // lines, blocks and shapes
		r >= 0x2800 && r <= 0x28ff || // braille
		r >= 0x2010 && r <= 0x2027 || // punctuation
		r >= 0x2190 && r <= 0x22ff || // arrows and mathematics
		r >= 0x391 && r <= 0x482 // Greek and Cyrillic
}

// runeWidth is the most cells that a code point adds in a terminal which measures each by itself.
func runeWidth(r rune) int {
	const emojiSelector, firstWide = 0xfe0f, 0x1100
	switch {
	case r == emojiSelector: // It makes a narrow character wide.
		return 1
	case unicode.In(r, unicode.Mn, unicode.Me), r >= 0x200b && unicode.Is(unicode.Cf, r):
		return 0
	case r < firstWide, unicode.Is(unicode.Regional_Indicator, r):
		return 1
	}
	return max(1, ansi.StringWidth(string(r)))
}

// Width is the number of cells that a line is allowed.
func Width(line string) (width int) {
	for line != "" {
		p := firstPiece(line)
		line, width = line[p.size:], width+p.width
	}
	return width
}

// fitting is the length in bytes of the longest start of a line that fits in a width.
func fitting(line string, width int) (size int) {
	for size < len(line) {
		p := firstPiece(line[size:])
		if width -= p.width; width < 0 {
			break
		}
		size += p.size
	}
	return size
}

// Truncate shortens a line that is too wide, and ends it in tail. It keeps the escapes of the part that it drops, so
// that every colour still ends.
func Truncate(line string, width int, tail string) string {
	if fitting(line, width) == len(line) {
		return line
	}
	room := width - Width(tail)
	if room < 0 {
		return ""
	}
	kept := fitting(line, room)
	cut := line[:kept] + tail
	for dropped := line[kept:]; ; {
		start := strings.IndexByte(dropped, ansi.ESC)
		if start < 0 {
			return cut
		}
		end := start + firstPiece(dropped[start:]).size
		cut, dropped = cut+dropped[start:end], dropped[end:]
	}
}
