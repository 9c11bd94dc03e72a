package curl

import (
	"regexp"
	"strings"
)

// The columns of a meter have fixed widths, which is all that parts the last one from a body that starts with a digit.
const (
	oldTime  = `(?:[ \d-]{2}:[\d-]{2}:[\d-]{2}|[ \d]{3}d [ \d]\dh|[ \d]{7}d)`
	oldMeter = `[ \d.kMGTPE]{30,50}? (?:` + oldTime + ` ){3}[ \d.kMGTPE]{5}`
	newSize  = `[ \d.]{5}[\dkMGTPE]`
	newMeter = `(?:[ \d]{2}\d ` + newSize + ` ){3}` + newSize + ` ` + newSize + `(?: [ \d:dhmy>]{7}){3} ` + newSize
	bar      = `[# ]{13,400} [ \d]{2}\d[.,]\d%`
	heading  = ` *(?:% Total +% Received |Dload +Upload )[^\r\n]*`

	meterBytes   = " 0123456789.,:-#%>=OkMGTPEdhmy"
	spinnerBytes = " -#=O"
	widestMeter  = 410
)

var (
	meterFirst = regexp.MustCompile(`^(?:\r?(?:` + oldMeter + `|` + newMeter + `)|\r` + bar + `)`)
	anyMeter   = regexp.MustCompile(`(?m)(?:\r|^)(?:` + oldMeter + `|` + newMeter + `|` + heading + `)|\r` + bar)
)

// WithoutMeter removes the progress meter from a whole text, and nothing else.
func WithoutMeter(text string) string { return anyMeter.ReplaceAllString(text, "") }

// span returns how many bytes at the start of text are in set.
func span(text, set string) int { return len(text) - len(strings.TrimLeft(text, set)) }

// meterAt returns the length of the progress meter that text starts with, or undecided.
func (r *Reader) meterAt(text string, ended bool) int {
	const narrowest = 19
	text = text[:min(len(text), widestMeter)]
	drawn, returns := strings.CutPrefix(text, "\r")
	switch n := span(drawn, meterBytes); {
	case n == len(drawn) && len(text) < widestMeter && !ended:
		return undecided
	case n < narrowest:
		return 0
	}
	if returns || r.line.isEmpty() { // A terminal's copy has lost the carriage return.
		if found := meterFirst.FindString(text); found != "" {
			return len(found)
		}
	}
	// The spinner of -# is as wide as the terminal. Its carriage return comes last in curl 7, and first later on.
	n := span(drawn, spinnerBytes)
	if !returns && (n > r.spinnerWidth || !strings.HasPrefix(drawn[n:], "\r")) {
		return 0
	}
	n = min(n, r.spinnerWidth)
	if frame := drawn[:n]; n < narrowest || !isSpinner(frame) {
		return 0
	}
	r.spinnerWidth = n
	return n + len("\r")
}

// isSpinner knows four hashes and a ship, "-=O=-", that move over blanks and over each other.
func isSpinner(frame string) bool {
	const mostMarks = 9
	marks := len(frame) - strings.Count(frame, " ")
	return marks <= mostMarks && strings.Contains(frame, "#") && strings.ContainsAny(frame, "=O")
}
