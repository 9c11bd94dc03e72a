package textcheck

import (
	"slices"
	"strings"
	"testing"

	"tokbeat/probe/internal/wire"
)

// channelOf returns an answer whose chunks are in the events from 0 on.
func channelOf(chunks ...string) Channel {
	return Channel{Name: "the answer", Text: strings.Join(chunks, ""), Chunks: slices.All(chunks)}
}

func TestCheck(t *testing.T) {
	recapped := func(recap string, chunks ...string) Channel {
		c := channelOf(chunks...)
		c.Recaps = []Recap{{Event: 9, Text: recap}}
		return c
	}
	calling := func(arguments string) []CallPart {
		return []CallPart{{Event: 1, CallPart: wire.CallPart{Start: &wire.Call{Name: "f"}, Arguments: arguments}}}
	}
	const missingEnd = `A closing event holds 4 characters of the answer that no chunk carried, from " goes".`
	limit := Finish{Event: 2, Reason: "MAX_TOKENS"}
	for name, c := range map[string]struct {
		reply Reply
		want  []Fault
	}{
		"arguments that the limit cut": {
			Reply{Calls: calling(`{"a":`), Complete: true, Finish: limit},
			[]Fault{{BrokenToolCall, 1, `The token limit cut the arguments of "f", so they are not JSON.`}},
		},
		"arguments that only stop": {
			Reply{Calls: calling(`[`), Complete: true},
			[]Fault{{
				BrokenToolCall, 1, `No client can parse the arguments of "f" (unexpected end of JSON input): "[".`,
			}},
		},
		"arguments with an event that was not parsed": {
			reply: Reply{Calls: calling(`[`), Complete: true, Damaged: true},
		},
		"a lost character, quoted with the 24 bytes before it": {
			Reply{Answer: channelOf("abcdefghijklmnopqrstuvwxyz", "\ufffd")},
			[]Fault{{
				Garbled, 1,
				"U+FFFD stands in the answer where a character was lost: \"cdefghijklmnopqrstuvwxyz\ufffd\".",
			}},
		},
		"a quoted U+FFFD whose closing mark is still to come": {reply: Reply{Answer: channelOf("`", "\ufffd")}},
		"a fault in each of two channels": {
			Reply{Reasoning: channelOf("a", "\xff"), Answer: channelOf("\xfe")},
			[]Fault{{Garbled, 0, `A chunk of the answer is not UTF-8: "\xfe".`}},
		},
		"a recap with more": {Reply{Answer: recapped("The sea goes", "The sea")}, []Fault{{Dropped, 9, missingEnd}}},
		"a recap with more, in an excerpt that has the start": {
			Reply{Answer: recapped("The sea goes", "The sea"), MayBeExcerpt: true},
			[]Fault{{Dropped, 9, missingEnd}},
		},
		"a recap with more, after an event that was not parsed": {
			reply: Reply{Answer: recapped("The sea goes", "The sea"), Damaged: true},
		},
		"a recap of no arguments": {reply: Reply{Tool: recapped("{}")}},
		"an answer that is only in its recap": {
			Reply{Answer: recapped("Hi"), Complete: true},
			[]Fault{{Dropped, 9, `A closing event holds 2 characters of the answer that no chunk carried, from "Hi".`}},
		},
		"reasoning up to the limit": {
			Reply{Reasoning: channelOf("Let me"), Complete: true, Finish: limit},
			[]Fault{{
				EmptyAnswer, 2, "The token limit came before any answer or tool call, " +
					`after 5 characters of reasoning; its finish reason is "MAX_TOKENS".`,
			}},
		},
		"only a call with no arguments": {reply: Reply{Answer: channelOf("\n"), Calls: calling(""), Complete: true}},
		"only tool text":                {reply: Reply{Tool: channelOf("ls"), Complete: true}},
	} {
		if got := Check(c.reply); !slices.Equal(got, c.want) {
			t.Errorf("%s: %+v, want %+v", name, got, c.want)
		}
	}
}

func TestEachDialectsWordForTheLimit(t *testing.T) {
	for reason, want := range map[string]bool{"length": true, "max_tokens": true, "incomplete": true, "stop": false} {
		if got := (Finish{Reason: reason}).hitLimit(); got != want {
			t.Errorf("%s: %t", reason, got)
		}
	}
}

func TestAQuotationHasAtMost40Characters(t *testing.T) {
	forty := strings.Repeat("é", 40)
	if whole, cut := quote(forty), quote(forty+"x"); whole != `"`+forty+`"` || cut != whole+"…" {
		t.Errorf("%s and %s", whole, cut)
	}
}

func TestAnswerStart(t *testing.T) {
	for text, answer := range map[string]string{
		"Hi":                           "Hi",
		" <think>Hm</think>\n\nHi":     "Hi",
		"<think>Hm":                    "",
		"Hm</think>Hi":                 "Hi",
		"Hm[/THINK]Hi":                 "Hi",
		"Hm </think>\nHi":              "Hi",
		"It ends in </think> as usual": "It ends in </think> as usual",
		"I think<tool_call>f":          "I think<tool_call>f",
		"```</think>```</think>Hi":     "Hi",
	} {
		if got := text[AnswerStart(text):]; got != answer {
			t.Errorf("%q: the answer is %q, want %q", text, got, answer)
		}
	}
}
