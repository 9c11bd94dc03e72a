package capture

import (
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"tokbeat/probe"
	"tokbeat/probe/units"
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

// closeOmissions keeps the time of the lines that were cut out from passing for a stall: where it is longer than any
// gap elsewhere, it is replaced by their mean. The stream's times then no longer count from the request.
func (s *loggedStream) closeOmissions(t timing) (_ timing, remarks []string) {
	var omissions tally
	var sum, longest time.Duration
	var cuts [][2]int // the indexes of the messages before and after each
	gaps, previous, isCut := 0, -1, false
	for i, e := range s.entries {
		if e.kind == omission && previous >= 0 {
			omissions.add(e.line)
			isCut = true
		} else if e.hasMessage() {
			if isCut {
				cuts = append(cuts, [2]int{previous, i})
			} else if previous >= 0 {
				gap := s.timeAt(i) - s.timeAt(previous)
				sum, longest, gaps = sum+gap, max(longest, gap), gaps+1
			}
			previous, isCut = i, false
		}
	}
	if len(cuts) == 0 {
		return t, nil
	}
	remark := "lines seem to be left out at " + omissions.describe("place", "in the stream") +
		", so the text and the counts are of a part"
	if removed := s.shortenCuts(cuts, longest, sum/time.Duration(max(gaps, 1))); removed > 0 {
		t.origin = probe.OriginUnknown
		remark += fmt.Sprintf(". The %s that they may have filled is taken out of the times", units.Duration(removed))
	}
	return t, []string{remark}
}

// shortenCuts returns the time that it has removed.
func (s *loggedStream) shortenCuts(cuts [][2]int, longest, mean time.Duration) (removed time.Duration) {
	for i := range s.times {
		if s.times[i] -= removed; len(cuts) == 0 || i <= cuts[0][0] {
			continue
		}
		before := s.times[cuts[0][0]]
		if gap := s.times[i] - before; i < cuts[0][1] {
			s.times[i] = before
			continue
		} else if gap > longest {
			s.times[i], removed = before+mean, removed+gap-mean
		}
		cuts = cuts[1:]
	}
	return removed
}
