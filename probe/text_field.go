package probe

import (
	"fmt"

	"tokbeat/probe/internal/wire"
)

// This file words what a report says of a stream whose text is taken from a field, and not read by a dialect.

const noKnownDialect = "the events are in no dialect that tokbeat knows"

func quotePath(path string) string {
	const maxBytes = 120
	return fmt.Sprintf("%q", shorten(path, maxBytes))
}

// textFieldRemarks says which field was taken, or that none was.
func textFieldRemarks(s *survey) []string {
	named := s.Header.TextField
	switch {
	case s.isReadByField() && named != "":
		return []string{"the text is taken from " + describeField(s.facts.Fields.Answer) + ", as --text-field says"}
	case s.isReadByField():
		return []string{noKnownDialect + ", so " + describeFields(s.facts.Fields) + "; --text-field overrules that"}
	case s.isUnknownFormat() && named != "":
		return []string{describeMissingField(s) + ": they are shown as they came, and none counts as output"}
	case s.isUnknownFormat():
		return []string{noKnownDialect + ", and no field was found to carry text: they are shown as they came, " +
			"and none counts as output; --text-field names the field"}
	case named != "" && s.chunks.count > 0 && s.facts.Dialect != "":
		return []string{fmt.Sprintf("--text-field %s was not used, because the events are in the %s dialect",
			quotePath(named), s.facts.Dialect)}
	case named != "" && s.chunks.count == 0 && s.json.count > 0 && s.facts.Error == "":
		return []string{describeMissingField(s)}
	}
	return nil
}

func describeMissingField(s *survey) string {
	return "none of the events has text in the field " + quotePath(s.Header.TextField) + " that --text-field names"
}

func describeFields(fields wire.TextFields) string {
	switch {
	case fields.Reasoning.Path == "":
		return "the text is taken from " + describeField(fields.Answer)
	case fields.Answer.Path == "":
		return "reasoning is taken from " + describeField(fields.Reasoning)
	}
	return "the answer is taken from " + describeField(fields.Answer) +
		", and reasoning from " + describeField(fields.Reasoning)
}

func describeField(field wire.TextField) string {
	text := "the field " + quotePath(field.Path)
	if field.Kind != "" {
		text += " of the " + quotePath(field.Kind) + " events"
	}
	if field.Cumulative {
		text += ", which holds all the text so far"
	}
	return text
}

// endingByField is the ending of such a stream that closed cleanly.
func endingByField(s *survey) Ending {
	const detail = "it closed cleanly, but its format does not show tokbeat whether the reply was whole"
	if s.Header.TextField != "" {
		return Ending{Kind: UnknownEnding, Detail: detail, Code: EndAfterNamedField}
	}
	return Ending{Kind: UnknownEnding, Detail: detail, Code: EndAfterFoundField}
}
