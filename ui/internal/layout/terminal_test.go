package layout

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/theme"
)

func TestAClusterIsAllowedTheLargerOfItsWidths(t *testing.T) {
	for text, want := range map[string]int{
		"é─⣿":               3,
		"e\u0301":           1,
		"\u0301":            0,
		"कि":                2, // The vowel sign has a cell of its own.
		"ि":                 1,
		"समुद्र":            4, // One vowel sign and the virama have none.
		"น้ำ":               2,
		"漢字":                4,
		"❤\ufe0f":           2,
		"1\ufe0f\u20e3":     2,
		"🇯🇵":                2,
		"👍🏽":                4,
		"👩\u200d💻":          4,
		"\x1b[1mकि\x1b[0m!": 3,
	} {
		if got := Width(text); got != want {
			t.Errorf("%q has the width %d, want %d", text, got, want)
		}
	}
}

func TestCuttingAndWrappingKeepClustersWhole(t *testing.T) {
	checkLines(t, []string{Cut("किकिकि", 4), Cut("\x1b[1mabc\x1b[0m", 2)}, "कि…", "\x1b[1ma…\x1b[0m")
	checkLines(t, Hardwrap("किकि a", 3), "कि", "कि ", "a")
	checkLines(t, Wrap(theme.Plain, "दिन में दो बार", 5), "दिन में", "दो", "बार")
	checkLines(t, Wrap(theme.Plain, "  abcdef well-known\n\n漢", 6), "  abcd", "ef", "well-", "known", "", "漢")
	checkLines(t, Wrap(theme.Plain, "漢字", 1), "漢", "字")
}

func TestARowIsDrawnWithoutAutowrapAndReturnsToItsColumns(t *testing.T) {
	for line, want := range map[string]string{
		"a─│": "a─│",
		// x/ansi gives the cluster one cell, so one space makes up the width.
		"aकि│":               " \r\x1b[Kaकि\x1b[4G│",
		"क\x1b[1mे\x1b[0m a": "\r\x1b[Kक\x1b[1mे\x1b[2G\x1b[0m a",
		"👩\u200d│":           "\r\x1b[K👩\x1b[3G│",
		"\u200d│":            "\r\x1b[K\x1b[1G│",
	} {
		if got, want := ForTerminal(line), "\x1b[?7l"+want+"\x1b[?7h"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// borderColumn plays a row in a terminal that gives each doubtful character some width, and says where its last │ is.
func borderColumn(row string, doubtfulWidth int) (border int) {
	parser, column := ansi.NewParser(), 0
	parser.SetHandler(ansi.Handler{
		Print: func(r rune) {
			if r == '│' {
				border = column
			}
			if column++; !isNarrow(r) {
				column += doubtfulWidth - 1
			}
		},
		Execute: func(byte) { column = 0 },
		HandleCsi: func(command ansi.Cmd, params ansi.Params) {
			if command.Final() == 'G' {
				column, _, _ = params.Param(0, 1)
				column--
			}
		},
	})
	for _, b := range []byte(row) {
		parser.Advance(b)
	}
	return border
}

func TestABorderKeepsItsColumnInAnyTerminal(t *testing.T) {
	characters := []rune("a é─कि्षे น้ำ ஸ்ரீ ខ្មែ 漢ｶﾞ\u1112\u1161\u0301\u00ad\u200d\u200b\ufe0f\ufe0e\u20e3❤👩🏽🇯🇵")
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text, width := "", 4+random.IntN(25)
		for range random.IntN(20) {
			text += string(characters[random.IntN(len(characters))])
		}
		row := ForTerminal(BoxRow(width, Box{Lines: []string{text}, Weight: 1})[1])
		// At any other width bubbletea would cut the row, or erase its end.
		if got := ansi.StringWidth(row); got != width || !strings.HasSuffix(row, ansi.SetModeAutoWrap) {
			t.Fatalf("%q has the width %d", row, got)
		}
		for doubtfulWidth := range 3 {
			if got := borderColumn(row, doubtfulWidth); got != width-1 {
				t.Fatalf("%q has its border at %d", row, got)
			}
		}
	}
}
