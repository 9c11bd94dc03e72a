package curl

import (
	"regexp"
	"strings"
)

// curl has had two layouts for its meter, and -# draws a bar instead. The patterns give each column its exact width,
// because nothing else separates the last column from a body that starts with a digit.
const (
	oldTime  = `(?:[ \d-]{2}:[\d-]{2}:[\d-]{2}|[ \d]{3}d [ \d]\dh|[ \d]{7}d)`
	oldMeter = `[ \d.kMGTPE]{30,50}? (?:` + oldTime + ` ){3}[ \d.kMGTPE]{5}`
	newSize  = `[ \d.]{5}[\dkMGTPE]`
	newMeter = `(?:[ \d]{2}\d ` + newSize + ` ){3}` + newSize + ` ` + newSize + `(?: [ \d:dhmy>]{7}){3} ` + newSize
	bar      = `[# ]{13,400} [ \d]{2}\d[.,]\d%`
	heading  = ` *(?:% Total +% Received |Dload +Upload )[^\r\n]*`

	meterBytes    = " 0123456789.,:-#%>=OkMGTPEdhmy"
	spinnerBytes  = " -#=O"
	maxMeterBytes = 410
)

var (
	leadingMeter = regexp.MustCompile(`^(?:\r?(?:` + oldMeter + `|` + newMeter + `)|\r` + bar + `)`)
	anyMeter     = regexp.MustCompile(`(?m)(?:\r|^)(?:` + oldMeter + `|` + newMeter + `|` + heading + `)|\r` + bar)
)

// WithoutMeter removes the progress meter from a whole text, and nothing else.
func WithoutMeter(text string) string { return anyMeter.ReplaceAllString(text, "") }

// prefixLength returns how many bytes at the start of text are in set.
func prefixLength(text, set string) int { return len(text) - len(strings.TrimLeft(text, set)) }

// meterLength returns the length of the progress meter that text starts with, or undecided.
func (r *Reader) meterLength(text string, ended bool) int {
	const minMeterBytes, minColumnsBytes = 19, 60 // of the bar, and of the meter that has columns
	text = text[:min(len(text), maxMeterBytes)]
	drawn, hasReturn := strings.CutPrefix(text, "\r")
	drawnBytes := prefixLength(drawn, meterBytes)
	switch {
	case drawnBytes == len(drawn) && len(text) < maxMeterBytes && !ended:
		return undecided
	case drawnBytes < minMeterBytes:
		return 0
	}
	// Text copied from a terminal has lost the carriage return.
	if hasReturn || r.line.isEmpty() && drawnBytes >= minColumnsBytes {
		if found := leadingMeter.FindString(text); found != "" {
			return len(found)
		}
	}
	// The spinner of -# is as wide as the terminal. Its carriage return comes last in curl 7, and first later on.
	n := prefixLength(drawn, spinnerBytes)
	if !hasReturn && (n > r.spinnerWidth || !strings.HasPrefix(drawn[n:], "\r")) {
		return 0
	}
	n = min(n, r.spinnerWidth)
	if frame := drawn[:n]; n < minMeterBytes || !isSpinner(frame) {
		return 0
	}
	r.spinnerWidth = n
	return n + len("\r")
}

// isSpinner recognises what -# draws when the size is unknown: four "#" and one "-=O=-", which move over blanks and
// can hide each other.
func isSpinner(frame string) bool {
	const maxMarks = 9
	marks := len(frame) - strings.Count(frame, " ")
	return marks <= maxMarks && strings.Contains(frame, "#") && strings.ContainsAny(frame, "=O")
}
