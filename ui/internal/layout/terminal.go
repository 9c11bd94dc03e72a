package layout

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// ForTerminal readies a whole row of the screen, so that it keeps to its row and its columns however wide the terminal
// draws its characters. The row turns autowrap off and on again itself, so there is no mode to restore after an exit,
// a suspension or a panic.
func ForTerminal(line string) string {
	return ansi.ResetModeAutoWrap + anchor(line) + ansi.SetModeAutoWrap
}

// anchor follows each run of doubtful clusters with a move to the column that Width gives. There is no move inside a
// run, since that would part letters which the terminal joins.
func anchor(line string) string {
	var anchored strings.Builder
	column, copied := 0, 0
	runEnd := 0 // of the run that has no move after it yet, or 0
	endRun := func() {
		// A joiner with nothing to join would make tmux take the next character, even a border, into its cell.
		anchored.WriteString(strings.TrimRight(line[copied:runEnd], "\u200d"))
		anchored.WriteString(ansi.CursorHorizontalAbsolute(column + 1))
		copied, runEnd = runEnd, 0
	}
	for i := 0; i < len(line); {
		p := firstPiece(line[i:])
		if i += p.size; p.isDoubtful {
			runEnd = i
		} else if runEnd > 0 && p.width > 0 {
			endRun()
		}
		column += p.width
	}
	if runEnd > 0 {
		endRun()
	}
	if anchored.Len() == 0 {
		return line
	}
	anchored.WriteString(line[copied:])
	// The row is erased first, since a move may skip cells. The spaces before that are never seen. They make up the
	// width as bubbletea measures it, which would otherwise take a full row for a short one and erase its last cell.
	unseen := Repeat(" ", column-ansi.StringWidth(anchored.String()))
	return unseen + "\r" + ansi.EraseLineRight + anchored.String()
}
