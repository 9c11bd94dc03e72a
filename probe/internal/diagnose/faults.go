package diagnose

import (
	"cmp"
	"fmt"

	"tokbeat/probe/internal/textcheck"
)

// faultTexts are the fixed parts of the findings for faults, by id. They quote nothing from the reply, so a
// redacted recording gets the same ones.
var faultTexts = map[string]struct{ summary, advice, rateCaveat string }{
	Unframed: {
		summary: "Unframed: the events have no blank line between them.",
		advice: "A browser or an SDK delivers none of them; tokbeat has read them all the same. " +
			"End each event with a blank line. A relay that forwards only the lines that are not empty drops it.",
	},
	textcheck.Duplicated: {
		summary: "Duplicated text: the same text comes more than once.",
		advice: "A relay writes each chunk twice, or sends the text so far where only the new text is due. " +
			"Compare with the server itself.",
		rateCaveat: "text came more than once, so the chunks and the estimate count too much",
	},
	textcheck.Dropped: {
		summary: "Dropped text: a closing event holds text that was never streamed.",
		advice: "An app that joins the chunks shows less than the model wrote. " +
			"A parser or a relay did not flush what it held, or lost events. Compare with the server itself.",
		rateCaveat: "some text was never streamed, and the server's count includes it",
	},
	textcheck.BrokenToolCall: {
		summary: "Broken tool call: a client cannot use it.",
		advice: "If the token limit cut it, raise that. " +
			"Otherwise check the server's tool parser against the model's template, " +
			"and any gateway that rewrites calls: each needs an index of its own, and all of its arguments.",
	},
	textcheck.Garbled: {
		summary: "Garbled text: characters were lost on the way.",
		advice: "If a character is broken, something decodes each token or each read alone: " +
			"use an incremental decoder there. If words run together, something trims each chunk. " +
			"In a file, the program that saved it may be the cause.",
	},
	textcheck.Repetition: {
		summary: "Repetition: the model loops on the same text.",
		advice: "Check the chat template, the stop tokens, the quantisation and the sampling settings. " +
			"The rates stand, but a loop can run faster than real text under speculative decoding.",
	},
	textcheck.EmptyAnswer: {
		summary: "Empty answer: the reply finished with no answer and no tool call.",
		advice: "If reasoning used up the token limit, raise that or lower the effort. " +
			"Otherwise look for a content filter, or a parser that took the answer for reasoning.",
	},
	textcheck.LeakedMarkup: {
		summary: "The answer holds reasoning or tool-call markup.",
		advice: "An app will show it as text, and will not run such a call. " +
			"Turn on the server's reasoning parser or tool parser for this model, " +
			"unless the prompt asked for these tags.",
	},
}

// faultRule makes the rule that reports the first fault with an id.
func faultRule(id, severity string) rule {
	return rule{id, severity, func(in *ruleInput) []Finding {
		for _, fault := range in.Faults {
			if fault.ID != id {
				continue
			}
			texts := faultTexts[id]
			f := Finding{Summary: texts.summary, Advice: texts.advice, RateCaveat: texts.rateCaveat, Event: fault.Event}
			detail := cmp.Or(fault.Detail, "it was found before the text was redacted.")
			f.Evidence = fmt.Sprintf("At event %d: %s", fault.Event, detail)
			if in.Clock.Timed {
				f.Moments = []float64{fault.At}
			}
			return []Finding{f}
		}
		return nil
	}}
}
