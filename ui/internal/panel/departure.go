package panel

import (
	"cmp"
	"fmt"
	"strings"

	"tokbeat/probe"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A Departure is where a request first differs from the earlier one that it continues.
type Departure struct {
	Earlier       *probe.Entry
	Before, After probe.Excerpt // both empty if the difference cannot be quoted
	Err           error         // why the earlier stream could not be read, or nil
}

// lines names the earlier request, and shows its words after a - and this request's after a +.
func (d *Departure) lines(width int) []string {
	continues := fmt.Sprintf("Continues #%d (%s), but ", d.Earlier.ID, d.Earlier.Name)
	path := cmp.Or(d.After.Path, d.Before.Path)
	switch {
	case d.Err != nil:
		return warning(theme.Plain, theme.Safe(continues+"differs from it. It cannot be read: "+d.Err.Error()), width)
	case path == "":
		return warning(theme.Plain, theme.Safe(continues+"differs from it in a way that cannot be quoted."), width)
	}
	return append(warning(theme.Plain, theme.Safe(continues+"first differs from it in "+path+":"), width),
		excerptLine("- ", theme.Bad, d.Before, width), excerptLine("+ ", theme.Good, d.After, width))
}

// excerptLine gives a third of the width at most to the words before the change, so that the change is in view.
func excerptLine(sign string, ink theme.Ink, e probe.Excerpt, width int) string {
	if e.Path == "" {
		return layout.Cut(ink.Paint(sign)+theme.Faint.Paint("(nothing)"), width)
	}
	inLine := func(text string) string { return theme.Safe(strings.ReplaceAll(text, "\n", "↵")) }
	lead := layout.CutStart(inLine(e.Lead), width/3)
	return layout.Cut(ink.Paint(sign)+lead+ink.Paint(inLine(e.Changed))+inLine(e.Trail), width)
}
