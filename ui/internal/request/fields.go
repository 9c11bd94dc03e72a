package request

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"tokbeat/probe/requestpart"
)

const (
	// longestInline is the most bytes of an object or a list that stays JSON on one line.
	longestInline = 60
	// maxDepth is where indenting would leave no room. Anything deeper stays JSON.
	maxDepth = 12
)

// fieldsOf lists a part's text and then its members.
func fieldsOf(part requestpart.Part) (fields []Field) {
	if part.Text != "" {
		fields = []Field{{Text: withoutBase64(part.Text)}}
	}
	for _, m := range part.Members {
		fields = appendFields(fields, 0, m)
	}
	return fields
}

// appendFields adds any JSON value as an indented list, in which a long text has its own line breaks and no escapes.
func appendFields(fields []Field, depth int, m requestpart.Member) []Field {
	field, value := Field{Depth: depth, Name: cmp.Or(m.Name, `""`)}, m.Value
	if m.Name == "arguments" && strings.HasPrefix(value.Str, "{") && json.Valid([]byte(value.Str)) {
		value = gjson.Parse(value.Str)
	}
	switch {
	case value.Type == gjson.String && !needsQuotes(value.Str):
		field.Text = withoutBase64(value.Str)
	case value.Type != gjson.JSON, len(value.Raw) <= longestInline, depth == maxDepth, isListOfNumbers(value):
		field.Text = withoutBase64(value.Raw)
	default:
		fields = append(fields, field)
		for i, inner := range requestpart.MembersOf(value) {
			if value.IsArray() {
				inner.Name = strconv.Itoa(i)
			}
			fields = appendFields(fields, depth+1, inner)
		}
		return fields
	}
	return append(fields, field)
}

// needsQuotes reports whether a string would be misread without them, as "100" or a stop sequence of spaces would.
func needsQuotes(text string) bool {
	trimmed := strings.TrimSpace(text)
	return len(text) <= longestInline && (text == "" || trimmed != text || gjson.Valid(text))
}

func isListOfNumbers(value gjson.Result) bool {
	return strings.Trim(value.Raw, "[]0123456789.,- ") == ""
}
