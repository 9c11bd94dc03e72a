package textcheck

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// The tags of the chat templates in common use, which a server's parser should have taken out.
var (
	reasoningStarts = []string{"<think>", "<thinking>", "[THINK]", "<seed:think>"}
	reasoningEnds   = []string{"</think>", "</thinking>", "[/THINK]", "</seed:think>"}
	markupTags      = slices.Concat(reasoningStarts, reasoningEnds, []string{
		"<|channel|>", "<tool_call>", "</tool_call>", "<tool_calls>", "<function=", "<function_calls>", "<invoke name=",
		"<minimax:tool_call>", "[TOOL_CALLS]", "<|python_tag|>", "<|tool_call", "<｜tool▁call", "<｜DSML｜",
	})
)

// tagsIn yields each markup tag and its offset. It skips code in backticks, where a reply may be quoting tags.
func tagsIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		inBlock, inSpan := false, false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '\n':
				inSpan = false
			case c == '`' && strings.HasPrefix(text[i:], "```"):
				inBlock, i = !inBlock, i+2
			case c == '`':
				inSpan = !inSpan
			case (c == '<' || c == '[') && !inBlock && !inSpan:
				for _, tag := range markupTags {
					if strings.HasPrefix(text[i:], tag) && !yield(i, tag) {
						return
					}
				}
			}
		}
	}
}

func leakedMarkup(r Reply) *Fault {
	for at, tag := range tagsIn(r.Answer.Text) {
		return &Fault{LeakedMarkup, r.Answer.eventAt(at), "The answer holds the markup " + quote(tag) + "."}
	}
	return nil
}

// AnswerStart is the offset at which the answer begins in a text that may open with reasoning between think tags.
// It is the text's length if nothing has followed the reasoning.
func AnswerStart(text string) int {
	end, found := reasoningEnd(text)
	if !found {
		return 0
	}
	return len(text) - len(strings.TrimLeftFunc(text[end:], unicode.IsSpace))
}

// reasoningEnd returns the offset after the tag that closes the reasoning, or the text's length if it is still open.
func reasoningEnd(text string) (offset int, found bool) {
	opening := strings.TrimLeftFunc(text, unicode.IsSpace)
	for i, start := range reasoningStarts {
		if strings.HasPrefix(opening, start) {
			_, answer, _ := strings.Cut(text, reasoningEnds[i])
			return len(text) - len(answer), true
		}
	}
	if !strings.Contains(text, "think") && !strings.Contains(text, "THINK") {
		return 0, false
	}
	// A template may put the opening tag in the prompt. A closing tag in mid-line after a space is only mentioned.
	for at, tag := range tagsIn(text) {
		end := at + len(tag)
		isMentioned := strings.HasSuffix(text[:at], " ") && !strings.HasPrefix(text[end:], "\n")
		return end, slices.Contains(reasoningEnds, tag) && !isMentioned
	}
	return 0, false
}
