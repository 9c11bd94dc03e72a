package printed

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var constants = map[string]string{
	"True": "true", "true": "true", "False": "false", "false": "false",
	"None": "null", "null": "null", "undefined": "null", "NaN": "null", "nan": "null",
}

// nodeDate matches a Date, which Node prints without quotes.
var nodeDate = regexp.MustCompile(`^\d{4}-\d\d-\d\dT[\d:.]+Z`)

// leadingWord returns the name or the number that a text starts with.
func leadingWord(text string) string {
	for i := range len(text) {
		switch c := text[i]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9':
		case c == '_', c == '.', c == '$', c == '-', c == '+' && i > 0:
		default:
			return text[:i]
		}
	}
	return text
}

// word reads a number, a constant, or a name with whatever brackets belong to it.
func (p *parser) word() bool {
	word := leadingWord(p.rest)
	if strings.HasPrefix(p.rest[len(word):], ":") {
		word = cmp.Or(nodeDate.FindString(p.rest), word)
	}
	switch p.rest = p.rest[len(word):]; {
	case word == "":
		return false
	case constants[word] != "":
		p.json = append(p.json, constants[word]...)
	case word[0] <= '9' && gjson.Valid(word):
		p.json = append(p.json, word...)
	case strings.HasPrefix(p.rest, "(") && p.open('('):
		return p.arguments(word)
	case strings.HasPrefix(p.rest, " {"), strings.HasPrefix(p.rest, " ["): // Node puts a class's name in front.
		return p.value()
	default:
		p.json = gjson.AppendJSONString(p.json, word)
	}
	return true
}

// inAngleBrackets reads a member of a Python enum as its value, and anything else as its description.
func (p *parser) inAngleBrackets() bool {
	inside, rest, isClosed := strings.Cut(p.rest[1:], ">")
	if !isClosed {
		return false
	}
	if _, value, _ := strings.Cut(inside, ": "); startsString(value) {
		inside, _, _ = Unquote(value)
	}
	p.json, p.rest = gjson.AppendJSONString(p.json, inside), rest
	return true
}

// isoDate writes the arguments of a Python datetime, which leaves out those at the end that are zero.
// Any zone but UTC is dropped, so that the date counts as a local one.
func isoDate(arguments []gjson.Result) string {
	var parts [7]int64
	zone := ""
	for i, argument := range arguments {
		if argument.Type == gjson.Number && i < len(parts) {
			parts[i] = argument.Int()
		} else if strings.HasSuffix(strings.ToLower(argument.Str), "utc") {
			zone = "Z"
		}
	}
	const layout = "%04d-%02d-%02dT%02d:%02d:%02d.%06d%s"
	return fmt.Sprintf(layout, parts[0], parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], zone)
}
