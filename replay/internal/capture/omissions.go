package capture

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"tokbeat/probe"
)

// omissionLine matches what people write where they have cut lines out of a log: dots, or a note in place of those.
var omissionLine = regexp.MustCompile(`(?i)^[\s#/\[(<.…⋮-]*(?:\.\.\.|…|⋮|` +
	`(?:[\w~ ]* )?(?:more|omitted|snip(?:ped)?|skipped|truncated)\b[\w ]*(?:[.…\])>]|chunks|events|lines|tokens))` +
	`[\s\])>.…-]*$`)

func isOmission(line string) bool {
	const maxBytes = 60
	line = strings.TrimSpace(line)
	first, _ := utf8.DecodeRuneInString(line)
	mayBeOne := len(line) <= maxBytes && strings.ContainsRune("#/[(<.…⋮-", first)
	return mayBeOne && omissionLine.MatchString(line)
}

// noteOmissions says in a trace's header that lines may have been cut out of its stream. The times stay as they are,
// since a program prints such a line exactly when its stream stalls.
func (s *loggedStream) noteOmissions(header *probe.Header) {
	var places tally
	for _, e := range s.entries {
		if e.kind == omission {
			places.add(e.line)
		}
	}
	if header.MayLackLines = places.count > 0; header.MayLackLines {
		header.Remarks = slices.Insert(header.Remarks, 0, "lines may be missing at "+
			places.describe("place", "in the stream")+". If so, the counts and rates are too low, "+
			"and the gap there is no pause of the stream")
	}
}
