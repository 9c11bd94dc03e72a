package screen

import (
	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

const keySeparator = "  "

func newHelp() help.Model {
	h, keyStyle, textStyle := help.New(), theme.Strong.Style(), theme.Faint.Style()
	h.ShortSeparator = keySeparator
	h.Styles = help.Styles{ShortKey: keyStyle, FullKey: keyStyle, ShortDesc: textStyle, FullDesc: textStyle}
	return h
}

// footer is the last line of a page. It shows as many of the bindings as fit before help and quit.
func footer(width int, bindings ...key.Binding) string {
	return keyLine(width, bindings, keys.help, keys.quit)
}

// keyLine shows the first of the optional bindings, as many as leave room for those that are always shown.
func keyLine(width int, optional []key.Binding, always ...key.Binding) string {
	const indent = " "
	size := func(b key.Binding) int { return layout.Width(b.Help().Key + " " + b.Help().Desc + keySeparator) }
	room := width - len(indent) + len(keySeparator) // no separator follows the last binding
	for _, binding := range always {
		room -= size(binding)
	}
	var shown []key.Binding
	for _, binding := range optional {
		if room -= size(binding); room >= 0 {
			shown = append(shown, binding)
		}
	}
	return layout.Cut(indent+newHelp().ShortHelpView(append(shown, always...)), width)
}
