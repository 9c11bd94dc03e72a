package capture

import (
	"slices"
	"strings"
)

// numberMark stands for a number in a shape. A text's shape is what it has in common with the same words at another
// time: all but its numbers.
const numberMark = 0

const digits = "0123456789"

var exponentStarts = []string{"e-", "e+", "E-", "E+"}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// numberLength returns the length of the number that a text starts with, or 0. The spaces that align a number count as
// part of it, and so does a unit that touches it, since both change with its size.
func numberLength(text string) int {
	n := len(text) - len(strings.TrimLeft(text, " "))
	if n == len(text) || !isDigit(text[n]) {
		return 0
	}
	hasPoint := false
	for ; n < len(text); n++ {
		c, isDigitNext := text[n], n+1 < len(text) && isDigit(text[n+1])
		if !isDigit(c) && (!isDigitNext || c != '.' && c != 'm' && (c != ',' || hasPoint)) {
			break
		}
		hasPoint = hasPoint || c == '.'
	}
	if rest := text[n:]; len(rest) > 2 && slices.Contains(exponentStarts, rest[:2]) && isDigit(rest[2]) {
		n = len(text) - len(strings.TrimLeft(rest[2:], digits))
	}
	unit := strings.TrimLeft(text[n:], "mnuµμsec")
	if suffix := text[n : len(text)-len(unit)]; unitsBySuffix[suffix] != 0 && !strings.HasPrefix(unit, "o") {
		n += len(suffix)
	}
	return n
}

func shapeOf(text string) string {
	shape := make([]byte, 0, len(text))
	for text != "" {
		if n := numberLength(text); n > 0 {
			shape, text = append(shape, numberMark), text[n:]
		} else {
			shape, text = append(shape, text[0]), text[1:]
		}
	}
	return string(shape)
}

// cutShape removes as much of a line's start as follows a shape, and reports whether that was the whole shape.
// The line may lack blank space at the shape's end, as editors remove that.
func cutShape(line, shape string) (rest string, isWhole bool) {
	for i := range len(shape) {
		switch n := numberLength(line); {
		case shape[i] == numberMark && n > 0:
			line = line[n:]
		case line != "" && shape[i] == line[0]:
			line = line[1:]
		default:
			return line, line == "" && strings.TrimSpace(shape[i:]) == ""
		}
	}
	return line, true
}
