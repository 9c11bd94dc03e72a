package screen

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"tokbeat/probe/units"
	"tokbeat/ui/internal/theme"
)

// maxCopyBytes is what fits, once encoded, in the longest escape sequence that tmux and most terminals accept.
// They drop a longer one without a word.
const maxCopyBytes = 700 << 10

const selectingText = "To select text as usual, press M, or hold shift (option on a Mac) as you drag."

// copyText asks the terminal to put a text on the clipboard, which works over SSH too. what names the text.
// The terminal gives no answer, so the notice says only that the text was sent.
func (a *App) copyText(what, text string) {
	switch {
	case text == "":
		a.warn(fmt.Errorf("nothing to copy: %s is empty", what))
	case len(text) > maxCopyBytes:
		const tooLarge = "%s is %s, and a terminal copies at most %s; press s to save it"
		a.warn(fmt.Errorf(tooLarge, what, units.Bytes(len(text)), units.Bytes(maxCopyBytes)))
	default:
		a.notice = theme.Good.Paint("✓ Sent " + what + " to the clipboard.")
		if os.Getenv("TMUX") != "" {
			a.notice += theme.Faint.Paint(" tmux needs set-clipboard on.")
		}
		_, err := io.WriteString(a.terminal, ansi.SetSystemClipboard(withoutControls(text)))
		a.warn(err)
	}
}

func (a *App) copyMarkdown(summary string) { a.copyText("a Markdown summary", summary) }

// withoutControls keeps a server's text from acting on the terminal that it is pasted into.
func withoutControls(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// toggleMouse hands the mouse to the terminal, so that text can be selected, or takes it back.
func (a *App) toggleMouse() tea.Cmd {
	if a.mouseIsOff = !a.mouseIsOff; a.mouseIsOff {
		a.notice = "The mouse now selects text. Press M to use it in tokbeat again."
		return tea.DisableMouse
	}
	a.notice = "The mouse works in tokbeat again."
	return tea.EnableMouseCellMotion
}
