// Package report writes results as plain text, for a file or a pipe. Most of its blocks are the screen's panels.
package report

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/layout"
	"tokbeat/ui/internal/theme"
)

// width fits a bug report and a default terminal.
const width = 80

// joinBlocks puts one blank line between the blocks that are not empty, and drops colours and trailing spaces.
func joinBlocks(blocks ...[]string) string {
	var text strings.Builder
	for _, block := range blocks {
		for len(block) > 0 && block[len(block)-1] == "" {
			block = block[:len(block)-1]
		}
		if len(block) > 0 && text.Len() > 0 {
			text.WriteByte('\n')
		}
		for _, line := range block {
			text.WriteString(strings.TrimRight(ansi.Strip(line), " ") + "\n")
		}
	}
	return text.String()
}

// listFacts lines up names and wrapped values. It skips a fact whose value is empty.
func listFacts(facts format.Facts) (lines []string) {
	nameWidth := 0
	for _, fact := range facts {
		nameWidth = max(nameWidth, layout.Width(fact.Name)+layout.ColumnGap)
	}
	for _, fact := range facts {
		if fact.Value != "" {
			lines = append(lines, layout.Hang(layout.Fit(fact.Name, nameWidth), theme.Plain, fact.Value, width)...)
		}
	}
	return lines
}

// titled puts the report's first line, which names the command or the stream, above some facts.
func titled(title string, facts format.Facts) []string {
	return append([]string{"tokbeat  " + title}, listFacts(facts)...)
}

// section puts a heading above some lines.
func section(title, remark string, lines []string) []string {
	return append([]string{layout.Rule(title, remark, width)}, lines...)
}

func paragraph(text string) []string { return layout.Wrap(theme.Plain, text, width) }
