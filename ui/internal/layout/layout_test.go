package layout

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"tokbeat/ui/internal/theme"
)

func checkLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s|\nwant\n%s|", strings.Join(got, "|\n"), strings.Join(want, "|\n"))
	}
}

func TestSingleLines(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Cut("abcd", 4), "abcd"},
		{Cut("abcde", 4), "abc…"},
		{Cut("漢字", 4), "漢字"},
		{Cut("a", 0), ""},
		{Fit("漢字漢", 4), "漢… "},
		{Fit("👩‍👩‍👧", 7), "👩‍👩‍👧 "},
		{AlignRight("漢", 3), " 漢"},
		{Spread("left", "right", 11), "left  right"},
		{Spread("left", "right", 9), "le… right"},
		{Spread("left", "right", 6), " right"},
		{Spread("left", "right", 5), "left "},
		{Rule("Title", "note", 14), "Title ─── note"},
		{Rule("Title", "note", 13), "Title ───────"},
		{Rule("Title", "", 6), "Title "},
		{Rule("Title", "", 5), "Title"},
		{Rule("Title", "", 4), "Tit…"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestAbridgeMarksOnlyWhatItLeavesOut(t *testing.T) {
	lines := []string{"one", "two words", "three", ""}
	checkLines(t, Abridge(lines, 20, 1), "one …")
	checkLines(t, Abridge(lines, 9, 2), "one", "two word…")
	checkLines(t, Abridge(lines, 5, 3), "one", "two …", "three")
	checkLines(t, Abridge(lines, 20, 0))
}

func TestBlocksSideBySide(t *testing.T) {
	checkLines(t, Beside([]string{"漢", "abcde"}, 4, []string{"1", "2", "3"}), "漢  1", "abc…2", "    3")
	checkLines(t, Beside(nil, 4, nil))
	checkLines(t, Hang("→ ", theme.Plain, "one two\a", 7), "→ one ", "  two·")
}

func TestABoxTakesTheWidthItLacksFromItsNeighbour(t *testing.T) {
	short := Box{Title: "A", Lines: []string{"1"}, Weight: 1}
	long := Box{Title: "B", Remark: "a long remark", Lines: []string{"漢字 12345"}, Weight: 1}
	checkLines(t, BoxRow(20, short, long),
		"╭─ A ─╮╭─ B ───────╮",
		"│ 1   ││ 漢字 12345│",
		"╰─────╯╰─ a long … ╯")
	checkLines(t, BoxRow(17, short, long),
		"╭─ A ╮╭─ B ─────╮",
		"│ 1  ││ 漢字 12…│",
		"╰────╯╰─ a lon… ╯")
}

func TestANarrowTableDropsNumbersAndCutsText(t *testing.T) {
	rows := [][]string{{"", "n", "note"}, {"漢", "1234", "a long remark"}}
	checkLines(t, Table("lrl", rows...), "       n  note", "漢  1234  a long remark")
	checkLines(t, TableWithin(18)("lrl", rows...), "       n  note", "漢  1234  a long …")
	checkLines(t, TableWithin(17)("lrl", rows...), "       n", "漢  1234")
	checkLines(t, TableWithin(8)("lrl", rows...), "       n", "漢  1234")
	checkLines(t, TableWithin(7)("lrl", rows...), "", "漢")
}

func TestBoxesAndTablesKeepTextThatFits(t *testing.T) {
	pieces := []string{"a", "well-known", "-", " ", "  ", "漢字", "👩‍👩‍👧", "🇯🇵", "e\u0301", "❤️", "–"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := "x"
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += "x"
		box := BoxRow(Width(text)+BoxLineOverhead, Box{Lines: []string{text}, Weight: 1})
		checkLines(t, box[1:len(box)-1], "│ "+text+"│")
		checkLines(t, Table("lr", []string{"", ""}, []string{text, text}), "", text+"  "+text)
	}
}

func TestAFrameKnowsWhereItsPanelsAre(t *testing.T) {
	filled := func(glyph string) DrawFunc {
		return func(width, height int) []string { return slices.Repeat([]string{Repeat(glyph, width)}, height) }
	}
	frame := NewFrame(10, 5)
	frame.AddUpTo(1, "top", filled("t"))
	frame.Add("empty", func(_, _ int) []string { return nil })
	frame.Skip(1)
	frame.Margin = 1
	frame.AddRow(2, Column{Name: "left", Width: 2, Draw: filled("l")}, Column{Name: "right", Draw: filled("r")})
	frame.Add("rest", filled("z"))
	frame.Add("no room", filled("!"))
	checkLines(t, frame.Lines, "tttttttttt", "", " ll  rrrr", " ll  rrrr", " zzzzzzzz")

	var found []string
	for y := range 6 {
		row := ""
		for x := range 11 {
			panel, _ := frame.PanelAt(x, y)
			row += (panel.Name + ".")[:1]
		}
		found = append(found, row)
	}
	checkLines(t, found, "tttttttttt.", "...........", ".ll..rrrr..", ".ll..rrrr..", ".rrrrrrrr..", "...........")
}
