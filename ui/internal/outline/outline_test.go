package outline

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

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
	random := rand.New(rand.NewPCG(1, 2))
	for count := range 400 {
		o := New(sample().sections[:count%4])
		by := func() int { return 2*random.IntN(2) - 1 }
		uses := []func(){
			func() { o.Move(by()) }, func() { o.Page(by()) }, func() { o.GoToEnd(by()) }, o.Toggle, o.ToggleAll,
			func() { o.Find("b i"[random.IntN(4):], by()) }, func() { o.Click(random.IntN(13) - 1) },
		}
		for range 30 {
			uses[random.IntN(len(uses))]()
			width, height := 1+random.IntN(20), 1+random.IntN(12)
			lines := o.Draw(width, height)
			text := strings.Join(lines, "\n")
			isTooWide := slices.ContainsFunc(lines, func(line string) bool { return layout.Width(line) > width })
			if isTooWide || len(lines) > height || len(lines) > 1 && width > 1 && strings.Count(text, "▸") != 1 {
				t.Fatalf("at %d×%d got\n%s", width, height, text)
			}
		}
	}
}
