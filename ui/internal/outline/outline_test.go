package outline

import (
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"tokbeat/ui/internal/layout"
)

// sample has eight rows at a width of 12, and ten once C is unfolded.
func sample() *Outline {
	o := New([]Section{
		{Title: "A", Lines: []Line{{Text: "a1"}}},
		{Title: "B", Lines: []Line{{Text: "b1"}, {Text: "b2"}, {Text: "b3"}, {Text: "b4 tide"}}},
		{Title: "C", Preview: "high", Folded: true, Lines: []Line{{Text: "İ high TIDE now"}}},
	})
	o.Draw(12, 4)
	return o
}

var reversed = regexp.MustCompile("\x1b\\[7m([^\x1b]*)")

// check compares the rows in view, with a match in brackets and without colours or indentation.
func check(t *testing.T, o *Outline, want string) {
	t.Helper()
	var rows []string
	for _, row := range o.Draw(o.width, o.height) {
		rows = append(rows, strings.TrimSpace(ansi.Strip(reversed.ReplaceAllString(row, "[$1]"))))
	}
	if got := strings.Join(rows, "|"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMain(m *testing.M) {
	lipgloss.SetColorProfile(termenv.ANSI)
	m.Run()
}

func TestMovingScrollsThroughALongSectionUnderItsHeading(t *testing.T) {
	o := sample()
	check(t, o, "▸− A|a1|− B|b1")
	for _, step := range []struct {
		by   int
		want string
	}{
		{1, "▸− B|b1|b2|b3"},
		{1, "▸− B|b2|b3|b4 tide"},
		{1, "− B|b3|b4 tide|▸+ C  high"},
		{1, "− B|b3|b4 tide|▸+ C  high"},
		{-1, "▸− B|b2|b3|b4 tide"},
		{-1, "▸− B|b1|b2|b3"},
		{-1, "▸− A|a1|− B|b1"},
	} {
		o.Move(step.by)
		check(t, o, step.want)
	}
}

func TestAPageSkipsNoRow(t *testing.T) {
	o := sample()
	o.Page(1)
	check(t, o, "▸− B|b2|b3|b4 tide")
	o.Page(1)
	o.Page(1)
	check(t, o, "− B|b3|b4 tide|▸+ C  high")
	o.GoToEnd(-1)
	check(t, o, "▸− A|a1|− B|b1")
}

func TestFolding(t *testing.T) {
	o := sample()
	o.Click(3)
	check(t, o, "− A|a1|▸− B|b1")
	o.Click(2)
	check(t, o, "− A|a1|▸+ B|+ C  high")
	o.Click(3)
	check(t, o, "+ B|▸− C|İ high|TIDE now")
	o.ToggleAll()
	o.ToggleAll()
	check(t, o, "+ A|+ B|▸+ C  high")
}

func TestFindUnfoldsAndGoesRound(t *testing.T) {
	o := sample()
	for _, step := range []struct {
		text      string
		direction int
		want      string
	}{
		{"Ti", 1, "▸− B|b3|b4 [ti]de|+ C  high"},
		{"Tide", 1, "▸− B|b3|b4 [tide]|+ C  high"},
		{"Tide", 1, "− B|▸− C|İ high|[TIDE] now"},
		{"Tide", 1, "▸− B|b3|b4 [tide]|− C"},
		{"Tide", -1, "− B|▸− C|İ high|[TIDE] now"},
		{"gh t", 1, "− B|▸− C|İ hi[gh]|[T]IDE now"},
		{"ebb", 1, "− B|▸− C|İ high|TIDE now"},
	} {
		if found := o.Find(step.text, step.direction); found != (step.text != "ebb") {
			t.Errorf("%q: found is %v", step.text, found)
		}
		check(t, o, step.want)
	}
}

func TestAResizeKeepsTheSameTextInView(t *testing.T) {
	o := New([]Section{{Title: "A", Lines: []Line{{Text: "01 02 03 04 05 06 07 08 09 10 11 12"}}}})
	o.Draw(8, 2)
	o.Scroll(3)
	check(t, o, "▸− A|07 08")
	o.Draw(11, 2)
	check(t, o, "▸− A|07 08 09")
}

func TestAnyUseKeepsToTheRectangleWithTheSelectionInView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := New(sample().sections[:rapid.IntRange(0, 3).Draw(t, "sections")])
		by := func(t *rapid.T) int { return rapid.SampledFrom([]int{-1, 1}).Draw(t, "by") }
		t.Repeat(map[string]func(*rapid.T){
			"move":   func(t *rapid.T) { o.Move(by(t)) },
			"page":   func(t *rapid.T) { o.Page(by(t)) },
			"end":    func(t *rapid.T) { o.GoToEnd(by(t)) },
			"find":   func(t *rapid.T) { o.Find(rapid.StringMatching("[bi ]{0,2}").Draw(t, "text"), by(t)) },
			"click":  func(t *rapid.T) { o.Click(rapid.IntRange(-1, 12).Draw(t, "y")) },
			"toggle": func(*rapid.T) { o.Toggle() },
			"all":    func(*rapid.T) { o.ToggleAll() },
			"draw": func(t *rapid.T) {
				width, height := rapid.IntRange(1, 20).Draw(t, "width"), rapid.IntRange(1, 12).Draw(t, "height")
				lines := o.Draw(width, height)
				text := strings.Join(lines, "\n")
				if len(lines) > height || len(lines) > 1 && width > 1 && strings.Count(text, "▸") != 1 {
					t.Fatalf("got\n%s", text)
				}
				for _, line := range lines {
					if layout.Width(line) > width {
						t.Fatalf("got %q", line)
					}
				}
			},
		})
	})
}
