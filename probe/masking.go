package probe

import (
	"slices"

	"tokbeat/probe/internal/textcheck"
)

// A Masking says that a credential was overwritten with asterisks in a reply.
// It holds the corrections that give the masked reply the same counts and findings as the original.
type Masking struct {
	// Tokenizer is the one that the counts hold for.
	Tokenizer string `json:"tokenizer"`
	// Tokens has the original count of each event whose count the masking changed, by its Seq.
	Tokens map[int]int `json:"tokens,omitempty"`
	// Lost is how many more tokens the original text had: reasoning, answer, tool.
	Lost [channelCount]int `json:"lost"`
	// FalseFindings are the IDs of the findings about the text that the masked reply has and the original lacks.
	FalseFindings []string `json:"false_findings,omitempty"`
}

const maskingRemark = "the reply held a credential, which is overwritten with *; " +
	"the counts are those of the original text"

// maskingBetween inspects both forms of a reply, and records how their reports differ.
func maskingBetween(original, masked Trace) *Masking {
	masked.End = &End{At: original.End.At, Cause: original.End.Cause} // This drops any earlier masking.
	before, after := Inspect(original).snapshot(), Inspect(masked).snapshot()
	masking := &Masking{Tokenizer: tokenizerFor(original.Header.Tokenizer).Name(), Tokens: map[int]int{}}
	for i := range min(len(before.events), len(after.events)) {
		if count := before.events[i].Tokens; count != after.events[i].Tokens {
			masking.Tokens[i+1] = count
		}
	}
	originalCounts, maskedCounts := before.estimateTokens(), after.estimateTokens()
	for channel := range masking.Lost {
		masking.Lost[channel] = originalCounts[channel] - maskedCounts[channel]
	}
	report := analyse(&before)
	for _, finding := range analyse(&after).Findings {
		if _, found := report.Finding(finding.ID); !found && finding.Event > 0 {
			masking.FalseFindings = append(masking.FalseFindings, finding.ID)
		}
	}
	return masking
}

// masking returns the corrections that hold for the stream's tokenizer, which may be none.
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

// restoreCounts gives masked events their original token counts. The counts come from a file, which may be wrong,
// so each is limited to the event's size in bytes.
func (s *streamState) restoreCounts() {
	counts := s.masking().Tokens
	if len(counts) > 0 {
		s.events = slices.Clone(s.events) // Earlier reports share the old slice.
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
