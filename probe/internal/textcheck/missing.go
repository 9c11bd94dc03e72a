package textcheck

import (
	"fmt"
	"strings"
	"unicode"

	"tokbeat/probe/units"
)

// dropped finds a recap with more text than was streamed. It counts no white space, because servers trim and re-indent
// what they repeat.
func dropped(r Reply, c Channel) *Fault {
	if r.Damaged || len(c.Recaps) == 0 {
		return nil
	}
	streamed := countCharacters(c.Text)
	for _, recap := range c.Recaps {
		missing := countCharacters(recap.Text) - streamed
		if missing <= 0 || recap.Text == "{}" || r.MayBeExcerpt && !startsWithFirstChunk(recap.Text, c) {
			continue
		}
		same := 0
		for same < min(len(c.Text), len(recap.Text)) && c.Text[same] == recap.Text[same] {
			same++
		}
		detail := fmt.Sprintf("A closing event holds %s of %s that no chunk carried, from %s.",
			units.Count(missing, "character"), c.Name, quote(strings.ToValidUTF8(recap.Text[same:], "")))
		return &Fault{Dropped, recap.Event, detail}
	}
	return nil
}

// startsWithFirstChunk reports whether the channel's first chunk is the start of a text.
func startsWithFirstChunk(text string, c Channel) bool {
	for _, chunk := range c.Chunks {
		return strings.HasPrefix(text, chunk)
	}
	return false
}

// countCharacters leaves white space out.
func countCharacters(text string) (count int) {
	for _, r := range text {
		if !unicode.IsSpace(r) {
			count++
		}
	}
	return count
}

// emptyAnswer finds a complete reply with no answer and no tool call. An answer that is only in a recap is left for
// dropped to report.
func emptyAnswer(r Reply) *Fault {
	hasRecap := len(r.Answer.Recaps) > 0 && strings.TrimSpace(r.Answer.Recaps[0].Text) != ""
	hasAnswer := hasRecap || strings.TrimSpace(r.Answer.Text) != ""
	hasCall := len(r.Calls) > 0 || r.Tool.Text != ""
	if !r.Complete || r.Damaged || r.HasUnreadOutput || hasAnswer || hasCall {
		return nil
	}
	detail := "The reply finished with no answer and no tool call"
	if r.Finish.hitLimit() {
		detail = "The token limit came before any answer or tool call"
	}
	if r.Reasoning.Text != "" {
		detail += ", after " + units.Count(countCharacters(r.Reasoning.Text), "character") + " of reasoning"
	}
	if r.Finish.Reason != "" {
		detail += "; its finish reason is " + quote(r.Finish.Reason)
	}
	return &Fault{EmptyAnswer, r.Finish.Event, detail + "."}
}
