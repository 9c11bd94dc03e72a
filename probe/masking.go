package probe

import (
	"slices"

	"tokbeat/probe/internal/textcheck"
)

// A Masking says that a credential was overwritten in a reply, and undoes what the stars would do to its report.
type Masking struct {
	// Tokenizer is the one that the counts hold for.
	Tokenizer string `json:"tokenizer"`
	// Tokens has the original count of each event whose count the stars changed, by its Seq.
	Tokens map[int]int `json:"tokens,omitempty"`
	// Lost is how many more tokens the original text had: reasoning, answer, tool.
	Lost [channelCount]int `json:"lost"`
	// FalseFindings are those about the text that only the stars give.
	FalseFindings []string `json:"false_findings,omitempty"`
}

const maskingRemark = "the reply repeated a credential, which is overwritten with *; the counts are those of the original text"

func maskingBetween(original, masked Trace) *Masking {
	masked.End = &End{At: original.End.At, Cause: original.End.Cause} // without the counts of an earlier masking
	before, after := Inspect(original).snapshot(), Inspect(masked).snapshot()
	masking := &Masking{Tokenizer: tokenizerFor(original.Header.Tokenizer).Name(), Tokens: map[int]int{}}
	for i := range min(len(before.events), len(after.events)) {
		if count := before.events[i].Tokens; count != after.events[i].Tokens {
			masking.Tokens[i+1] = count
		}
	}
	was, is := before.estimateTokens(), after.estimateTokens()
	for channel := range masking.Lost {
		masking.Lost[channel] = was[channel] - is[channel]
	}
	report := analyse(&before)
	for _, finding := range analyse(&after).Findings {
		if _, found := report.Finding(finding.ID); !found && finding.Event > 0 {
			masking.FalseFindings = append(masking.FalseFindings, finding.ID)
		}
	}
	return masking
}

// masking returns the corrections that hold for the log's tokenizer, which may be none.
func (s *streamState) masking() Masking {
	if s.End == nil || s.End.Masking == nil {
		return Masking{}
	}
	masking := *s.End.Masking
	if masking.Tokenizer != s.tokenizer().Name() {
		masking.Tokens, masking.Lost = nil, [channelCount]int{}
	}
	return masking
}

// restoreCounts believes no count above an event's size in bytes, since a file can say anything.
func (s *streamState) restoreCounts() {
	counts := s.masking().Tokens
	if len(counts) > 0 {
		s.events = slices.Clone(s.events) // earlier reports share them
	}
	for seq, count := range counts {
		if seq >= 1 && seq <= len(s.events) && s.events[seq-1].IsOutput() && s.events[seq-1].Text != "" {
			s.events[seq-1].Tokens = min(max(count, 1), len(s.events[seq-1].Text))
		}
	}
}

func (s *streamState) isFaultOfMasking(fault textcheck.Fault) bool {
	return slices.Contains(s.masking().FalseFindings, fault.ID)
}
