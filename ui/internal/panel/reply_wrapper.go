package panel

import (
	"cmp"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A Place is a byte of an event's Text, so that a chunk which fills many lines can be read through.
type Place struct{ Event, Offset int }

// nowhere is the place of a heading, and of a cell that shows no event.
var nowhere = Place{Event: -1}

func (p Place) compare(other Place) int {
	return cmp.Or(cmp.Compare(p.Event, other.Event), cmp.Compare(p.Offset, other.Offset))
}

// A piece is some text of one event in one ink, and the place at which it starts.
type piece struct {
	text  string
	ink   theme.Ink
	place Place
}

// A replyLine is one row of the reply.
type replyLine []piece

// String paints neighbours of the same ink together, so that no escape parts a letter from its accent.
func (line replyLine) String() string {
	var painted, run strings.Builder
	for i, piece := range line {
		if run.WriteString(piece.text); i == len(line)-1 || line[i+1].ink != piece.ink {
			painted.WriteString(piece.ink.Paint(run.String()))
			run.Reset()
		}
	}
	return painted.String()
}

// placeAt is that of the piece in a column, or of the last of the line if that ends before.
func (line replyLine) placeAt(column int) Place {
	place := nowhere
	for _, piece := range line {
		if place, column = piece.place, column-layout.Width(piece.text); column < 0 {
			break
		}
	}
	return place
}

// A replyWrapper wraps chunks into lines. A general wrapper would not keep a boundary with its chunk, nor tell which
// chunk is in which cell.
type replyWrapper struct {
	width int

	lines []replyLine // those that are complete
	line  replyLine   // the one being filled
	used  int         // cells of that line

	word          []piece // not yet on a line. It starts at a space or a boundary, and may run over several chunks.
	afterBoundary bool
	section       string
}

// startSection starts a paragraph under a heading, unless that is the current one. A reply that starts with its answer
// needs no heading there.
func (w *replyWrapper) startSection(heading string) {
	if heading != w.section && (w.section != "" || heading != probe.KindAnswer) {
		if w.endWord(); len(w.line) > 0 {
			w.endLine()
		}
		w.lines = append(w.lines, replyLine{{layout.Cut("── "+heading, w.width), theme.Faint, nowhere}})
	}
	w.section = heading
}

func (w *replyWrapper) addBoundary(boundary piece) {
	w.endWord()
	w.word, w.afterBoundary = append(w.word, boundary), true
}

// placeOf is the place of the end of a piece's text.
func (p piece) placeOf(rest string) Place {
	return Place{p.place.Event, p.place.Offset + len(p.text) - len(rest)}
}

// addText makes the text safe for a terminal.
func (w *replyWrapper) addText(text piece) {
	for rest := text.text; rest != ""; w.afterBoundary = false {
		if rest[0] == '\n' {
			w.endWord()
			w.endLine()
			rest = rest[1:]
			continue
		}
		if rest[0] == ' ' && !w.afterBoundary {
			w.endWord()
		}
		end := 1 + strings.IndexAny(rest[1:], " \n")
		if end == 0 {
			end = len(rest)
		}
		word := theme.Safe(strings.TrimSuffix(rest[:end], "\r"))
		w.word, rest = append(w.word, piece{word, text.ink, text.placeOf(rest)}), rest[end:]
	}
}

// endWord moves a short word that does not fit to the next line, and breaks a long one, such as a run of CJK text.
func (w *replyWrapper) endWord() {
	size := 0
	for _, piece := range w.word {
		size += layout.Width(piece.text)
	}
	switch {
	case w.used+size <= w.width:
		w.line, w.used = append(w.line, w.word...), w.used+size
	case size < w.width*2/3:
		w.endLine()
		w.word[0].text = strings.TrimPrefix(w.word[0].text, " ")
		fallthrough
	default:
		for _, piece := range w.word {
			w.breakAcrossLines(piece)
		}
	}
	w.word = w.word[:0]
}

func (w *replyWrapper) breakAcrossLines(text piece) {
	for rest := text.text; rest != ""; {
		part := layout.Truncate(rest, w.width-w.used, "")
		if part == "" && w.used == 0 {
			return // one character is wider than a whole line
		}
		if part != "" {
			w.line, w.used = append(w.line, piece{part, text.ink, text.placeOf(rest)}), w.used+layout.Width(part)
		}
		if rest = rest[len(part):]; rest != "" {
			w.endLine()
		}
	}
}

func (w *replyWrapper) endLine() {
	w.lines, w.line, w.used = append(w.lines, w.line), make(replyLine, 0, len(w.line)), 0
}

func (w *replyWrapper) finish() []replyLine {
	w.endWord()
	return append(w.lines, w.line)
}
