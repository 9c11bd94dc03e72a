package screen

import (
	"errors"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/net/http/httpguts"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// A header is one that the user has given.
type header struct {
	line  string // as "Name: value"
	owner originOwner
}

func (h header) goesTo(origin string) bool {
	return h.owner.allows(origin) || probe.IsPlainHeader(format.HeaderName(h.line))
}

// A headerField shows the headers that go to one origin, and after them an input for another.
type headerField struct {
	*lineField
	headers []header
	origin  string
}

func newHeaderField(lines []string, owner originOwner) *headerField {
	f := &headerField{lineField: newLineField("", "")}
	f.mask = maskHeader
	for _, line := range lines {
		f.headers = append(f.headers, header{line, owner})
	}
	return f
}

// lines returns the headers that go to the origin, and the names of those that are kept from it.
func (f *headerField) lines() (sent, withheld []string) {
	for _, h := range f.headers {
		if h.goesTo(f.origin) {
			sent = append(sent, h.line)
		} else {
			withheld = append(withheld, format.HeaderName(h.line))
		}
	}
	return sent, slices.DeleteFunc(withheld, func(name string) bool {
		return slices.ContainsFunc(sent, func(line string) bool { return format.HeaderName(line) == name })
	})
}

// commit turns what has been typed, if anything, into a header. That replaces any other of the same name.
func (f *headerField) commit() error {
	line := f.text()
	if line == "" {
		return nil
	}
	if !strings.Contains(line, ":") || !httpguts.ValidHeaderFieldName(format.HeaderName(line)) {
		return errors.New(`a header is written as "Name: value"`)
	}
	f.headers = slices.DeleteFunc(f.headers, func(h header) bool {
		return h.goesTo(f.origin) && format.HeaderName(h.line) == format.HeaderName(line)
	})
	f.headers = append(f.headers, header{line: line})
	f.setText("")
	return nil
}

// edit takes a backspace in the empty input to remove the last header.
func (f *headerField) edit(msg tea.KeyMsg) bool {
	if msg.Type == tea.KeyBackspace && f.input.Value() == "" {
		for i, h := range slices.Backward(f.headers) {
			if h.goesTo(f.origin) {
				f.headers = slices.Delete(f.headers, i, i+1)
				break
			}
		}
	}
	return f.lineField.edit(msg)
}

func (f *headerField) draw(width, _ int, focused bool) []string {
	const narrowestInput = 28
	sent, _ := f.lines()
	listed := ""
	for _, line := range sent {
		if name := format.HeaderName(line); !probe.IsPlainHeader(name) {
			line = name + ": " + strings.Repeat(string(maskRune), 3)
		}
		listed += theme.Safe(line) + "  "
	}
	switch {
	case focused:
		f.input.Placeholder = "Name: value"
	case listed == "":
		f.input.Placeholder = "none"
	case f.text() == "":
		return []string{layout.Cut(strings.TrimRight(listed, " "), width)}
	}
	listed = layout.Cut(listed, width-narrowestInput)
	return []string{listed + f.lineField.draw(width-layout.Width(listed), 1, focused)[0]}
}
