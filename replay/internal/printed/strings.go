package printed

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func isQuote(c byte) bool { return c == '\'' || c == '"' || c == '`' }

func startsString(text string) bool {
	text = strings.TrimPrefix(text, "b")
	return text != "" && isQuote(text[0])
}

// Unquote reads the literal of a string or of bytes that a text starts with. If that is not closed, value is the part
// that is there.
func Unquote(text string) (value, rest string, isClosed bool) {
	if !startsString(text) {
		return "", text, false
	}
	p := parser{rest: text}
	bytes, isClosed := p.literal(nil)
	return string(bytes), p.rest, isClosed
}

// text reads a string. Python's pprint cuts a long one into several literals, and Node joins such literals with "+".
func (p *parser) text() bool {
	value, isClosed := p.literal(make([]byte, 0, 64))
	for isClosed && p.depth > 0 {
		if p.take('+'); p.peek() == 0 || !startsString(p.rest) {
			break
		}
		value, isClosed = p.literal(value)
	}
	if p.json = gjson.AppendJSONString(p.json, string(value)); !isClosed {
		p.json = p.json[:len(p.json)-len(`"`)]
	}
	return isClosed
}

// literal appends the value of one literal to value.
func (p *parser) literal(value []byte) (_ []byte, isClosed bool) {
	rest, isBytes := strings.CutPrefix(p.rest, "b")
	quote := rest[:1]
	if strings.HasPrefix(rest, `"""`) { // Google's SDK prints a text of several lines like this.
		quote = `"""`
	}
	for p.rest = rest[len(quote):]; !strings.HasPrefix(p.rest, quote); {
		switch {
		case p.rest == "":
			if len(quote) == 1 || !p.readLine() {
				return value, false
			}
			value = append(value, '\n')
		case p.rest[0] == '\\' && len(p.rest) > 1:
			value, p.rest = appendEscaped(value, p.rest, isBytes)
		default:
			value, p.rest = append(value, p.rest[0]), p.rest[1:]
		}
	}
	p.rest = p.rest[len(quote):]
	return value, true
}

// appendEscaped appends the character whose escape a text starts with, and returns the text after it.
func appendEscaped(value []byte, text string, isBytes bool) (_ []byte, rest string) {
	const pairBytes = len(`\ud83d\ude00`)
	if len(text) >= pairBytes && text[1] == 'u' && text[6:8] == `\u` {
		high, _ := strconv.ParseUint(text[2:6], 16, 16)
		low, _ := strconv.ParseUint(text[8:pairBytes], 16, 16)
		if r := utf16.DecodeRune(rune(high), rune(low)); r != utf8.RuneError {
			return utf8.AppendRune(value, r), text[pairBytes:]
		}
	}
	switch r, isWide, rest, err := strconv.UnquoteChar(text, 0); {
	case isQuote(text[1]) || text[1] == '/':
		return append(value, text[1]), text[2:]
	case err != nil:
		return append(value, text[0]), text[1:]
	case isBytes && !isWide:
		return append(value, byte(r)), rest
	default:
		return utf8.AppendRune(value, r), rest
	}
}
