package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/probe/internal/prompt"
	"tokbeat/probe/internal/wire"
	"tokbeat/probe/requestpart"
)

// warnings lists what makes the comparison unfair. It is never nil, so that JSON has an empty list.
// It takes the number of streams that each side had before the incomplete ones were left out.
func (c *Comparison) warnings(given [2]int) []string {
	warnings := []string{}
	for side, name := range sideNames {
		if leftOut := given[side] - c.Runs[side]; leftOut > 0 {
			const format = "The figures leave out %d of %s's %d runs, which did not complete."
			warnings = append(warnings, fmt.Sprintf(format, leftOut, name, given[side]))
		}
	}
	warnIfDifferent := func(what, a, b string) {
		if a != b && a != "" && b != "" {
			warnings = append(warnings, fmt.Sprintf("The %s differ: %s and %s.", what, a, b))
		}
	}
	warnIfDifferent("endings", c.A.Ending.Kind, c.B.Ending.Kind)
	warnIfDifferent("models", c.A.Request.Model, c.B.Request.Model)
	warnIfDifferent("sources of the token counts", c.A.TrustedOutput().Source, c.B.TrustedOutput().Source)
	warnIfDifferent("encodings asked for", c.A.Request.AcceptEncoding, c.B.Request.AcceptEncoding)
	if tokens := c.Differences[tokensRow]; c.lengthsDiffer() {
		const format = "The reply lengths differ: %s and %s tokens, so E2E is not comparable."
		warnings = append(warnings, fmt.Sprintf(format, medianCount(tokens.A), medianCount(tokens.B)))
	}
	if settings := differentSettings(c.A, c.B); len(settings) > 0 {
		warnings = append(warnings, "The settings differ: "+strings.Join(settings, ", ")+".")
	}
	if warning := promptWarning(c.A, c.B); warning != "" {
		warnings = append(warnings, warning)
	}
	if reason := c.Alignment.Reason; reason != "" {
		warnings = append(warnings, "The timelines are lined up at their first chunks, since "+reason+".")
	}
	if min(c.Runs[sideA], c.Runs[sideB]) < minStreamsForSpread {
		warnings = append(warnings,
			"One run is a case and not a distribution: it takes three of each to tell a difference from noise.")
	}
	return warnings
}

func medianCount(counts probe.Distribution) string {
	if counts.Estimated {
		return fmt.Sprintf("~%.0f", counts.P50)
	}
	return fmt.Sprintf("%.0f", counts.P50)
}

// settingFields are the fields of a request's body, in any dialect, that change a reply's length or pace.
var settingFields = []string{
	"max_tokens", "max_completion_tokens", "max_output_tokens", "temperature", "top_p", "n",
	"reasoning", "reasoning_effort", "thinking", "think",
	"chat_template_kwargs", "options", "generationConfig", "inferenceConfig",
}

// differentSettings returns the settingFields in which two requests differ. It returns none if a body was not
// recorded, or if the dialects differ and so name the same setting differently.
func differentSettings(a, b *probe.Report) (fields []string) {
	bodyA, bodyB := a.Trace.Header.Request.Body, b.Trace.Header.Request.Body
	if bodyA == "" || bodyB == "" || a.Dialect != b.Dialect {
		return nil
	}
	for _, field := range settingFields {
		if gjson.Get(bodyA, field).Raw != gjson.Get(bodyB, field).Raw {
			fields = append(fields, field)
		}
	}
	return fields
}

// promptWarning is "" if the sides had the same prompt, or if neither request was recorded.
func promptWarning(a, b *probe.Report) string {
	wordsA, wordsB := promptWords(a), promptWords(b)
	switch {
	case slices.Equal(wordsA, wordsB):
		return ""
	case wordsA == nil:
		return "The prompts may differ: A's was not recorded."
	case wordsB == nil:
		return "The prompts may differ: B's was not recorded."
	}
	return "The prompts differ."
}

// promptWords lists the words that the model was given, which are the same in every dialect. It leaves out the prefix
// that keeps a prompt from being cached.
func promptWords(r *probe.Report) (words []string) {
	body := r.Trace.Header.Request.Body
	if wire.TooDeep(body) || !gjson.Valid(body) {
		return nil
	}
	for _, part := range requestpart.Read(body) {
		words = append(words, strings.Fields(part.Name+" "+part.Text)...)
	}
	return slices.DeleteFunc(words, prompt.IsFreshPrefix)
}
