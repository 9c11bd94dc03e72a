package theme

import (
	"strings"
	"unicode"
)

// Safe replaces whatever a terminal would act on, line breaks included, with visible marks.
func Safe(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return '↵'
		case r == '\t':
			return ' '
		case r == '\x1b':
			return '␛'
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\u2028', r == '\u2029':
			return '·'
		}
		return r
	}, text)
}

// SafeLines is Safe for text whose line breaks are wanted.
func SafeLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}
