package probe

import (
	"fmt"

	"tokbeat/probe/units"
)

// listRemarks returns the source's own remarks, and then one for each thing that could not be read as it was meant.
func listRemarks(s *survey) []string {
	const maxNameBytes = 40
	remarks := append([]string{}, s.Header.Remarks...)
	add := func(format string, words ...any) { remarks = append(remarks, fmt.Sprintf(format, words...)) }

	if named, used := s.Header.Tokenizer, s.tokenizer().Name(); named != "" && named != used {
		add("the source names the tokenizer %q, which this tokbeat lacks: estimates use %s",
			shorten(named, maxNameBytes), used)
	}
	if s.Header.Unit != UnitBytes {
		add("%s, so the number of reads is unknown", reasonNoReads)
	}
	if s.textlessChunks > 0 {
		add("the source lacks the text of %s, so no text is checked", units.Count(s.textlessChunks, "chunk"))
	}
	if s.uncountedChunks > 0 {
		chunks := units.Count(s.uncountedChunks, "chunk")
		add("the source lacks the token count of %s: labels and findings take each for one token", chunks)
	}
	remarks = append(remarks, missingCountsRemarks(s)...)
	if s.End != nil && s.End.Masking != nil {
		add(maskingRemark)
	}
	if s.malformedEvents > 0 {
		add("%s could not be parsed, so text may be missing", units.Count(s.malformedEvents, "event"))
	}
	return append(remarks, textFieldRemarks(s)...)
}
