package secrets

import (
	"cmp"
	"html"
	"regexp"
	"strconv"
	"strings"

	"tokbeat/probe/internal/wire"
)

// A Finder finds secrets in text, as they are or with any of their characters escaped for JSON, a URL or HTML.
type Finder struct {
	secrets []secret
	starts  [256]bool // the bytes that an occurrence can begin with
}

// finder returns a Finder for the secrets that wanted accepts.
func (s *Set) finder(wanted func(secret) bool) *Finder {
	f := &Finder{}
	for _, c := range s.secrets {
		if wanted(c) {
			f.secrets = append(f.secrets, c)
			f.starts[c.value[0]], f.starts['\\'], f.starts['%'], f.starts['&'] = true, true, true, true
		}
	}
	return f
}

// IsEmpty reports whether there is nothing to find.
func (f *Finder) IsEmpty() bool { return len(f.secrets) == 0 }

// An occurrence is the bytes of one secret in a text.
type occurrence struct {
	start, end int
	// anywhere says that it is a key for certain, and so is masked even where a word of the protocol would stand.
	anywhere bool
	// onlyAlone says that it could be a word of the reply or of its framing, and is masked only as a whole value.
	onlyAlone bool
}

// isMasked reports whether to overwrite the occurrence, given a body that starts at an offset.
func (o occurrence) isMasked(body []byte, base int) bool {
	start, end := max(o.start-base, 0), o.end-base
	isAlone := start > 0 && strings.IndexByte(`":=`, body[start-1]) >= 0 &&
		(end == len(body) || strings.IndexByte(`"\@&; `, body[end]) >= 0)
	return o.anywhere || (isAlone || !o.onlyAlone) && !isStructure(body, start, end)
}

// find returns the occurrences in text, and the offset from which its end may be the start of another.
func (f *Finder) find(text string) (found []occurrence, open int) {
	open = len(text)
	for i := 0; i < len(text); i++ {
		if !f.starts[text[i]] {
			continue
		}
		longest := occurrence{start: i, end: i}
		for _, c := range f.secrets {
			if size, isCut := match(text[i:], c.value); isCut {
				open = min(open, i)
			} else if i+size > longest.end {
				longest.end, longest.anywhere = i+size, c.certainty >= sure && c.shape == random
				longest.onlyAlone = c.certainty == passed && (c.shape == word || len(c.value) < shortestInReply)
			}
		}
		if longest.end > i {
			found, i = append(found, longest), longest.end-1
		}
	}
	return found, open
}

// Mask overwrites each secret in a whole text.
func (f *Finder) Mask(text string) string {
	found, _ := f.find(text)
	if found == nil {
		return text
	}
	masked := []byte(text)
	for _, o := range found {
		if o.isMasked(masked, 0) {
			overwrite(masked[o.start:o.end])
		}
	}
	return string(masked)
}

func overwrite(text []byte) {
	for i := range text {
		text[i] = '*'
	}
}

// match returns the length of the secret, escaped or not, that text starts with, or 0.
// isCut says that text ends too soon to tell.
func match(text, secret string) (size int, isCut bool) {
	for secret != "" {
		rest := text[size:]
		if rest == "" {
			return 0, true
		}
		character, length := unescape(rest, secret[0])
		switch {
		case length == cutEscape && !strings.HasPrefix(rest, secret):
			return 0, true
		case length > 0 && strings.HasPrefix(secret, character) && !strings.HasPrefix(secret, rest[:length]):
			size, secret = size+length, secret[len(character):]
		case rest[0] == secret[0] || rest[0] == '+' && secret[0] == ' ':
			size, secret = size+1, secret[1:]
		default:
			return 0, false
		}
	}
	return size, false
}

// cutEscape is the length of an escape that the text ends in the middle of.
const cutEscape = -1

// unescape reads the escape that text starts with, and returns a length of 0 if there is none. An error that quotes
// another is escaped once for each, so any number of layers is read, unless the escape character itself is wanted.
func unescape(text string, wanted byte) (character string, length int) {
	const longestEscape = 16
	isWhole := len(text) > longestEscape
	text = text[:min(len(text), longestEscape)]
	switch text[0] {
	case '\\':
		if rest := strings.TrimLeft(text, `\`); strings.HasPrefix(rest, "u") {
			character, length = fromHex(text, len(text)-len(rest)+1, 4)
		} else if rest != "" {
			character, length = cmp.Or(controlEscapes[rest[0]], rest[:1]), len(text)-len(rest)+1
		} else {
			length = cutEscape
		}
	case '%':
		digits := 1
		for wanted != '%' && strings.HasPrefix(text[digits:], "25") {
			digits += 2
		}
		character, length = fromHex(text, digits, 2)
	case '&':
		if end := strings.IndexAny(text, "; \"\n"); end < 0 {
			length = cutEscape
		} else if text[end] == ';' {
			character, length = html.UnescapeString(text[:end+1]), end+1
		}
	}
	if length == cutEscape && isWhole {
		return "", 0
	}
	return character, length
}

var controlEscapes = map[byte]string{'n': "\n", 'r': "\r", 't': "\t"}

// fromHex reads two digits as a byte, or four as a character.
func fromHex(text string, from, digits int) (character string, end int) {
	end = min(from+digits, len(text))
	value, err := strconv.ParseUint(text[from:end], 16, 16)
	switch {
	case err != nil && end > from:
		return "", 0
	case end < from+digits:
		return "", cutEscape
	case digits == 2:
		return string([]byte{byte(value)}), end
	}
	return string(rune(value)), end
}

var (
	wordFieldNames = strings.Join(wire.WordFields(), "|") + `|\w+(?:_r|R)eason`
	// protocolPlace matches text that ends inside a word of the protocol, a model's name or an SSE event's name.
	protocolPlace = regexp.MustCompile(`(?:"(?:` + wordFieldNames + `)"\s*:\s*"|(?:^|[\r\n])event: ?)[\w.:/-]*$`)
	// numberPlace matches text that ends where a JSON number or a list of them may stand.
	numberPlace = regexp.MustCompile(`"\s*:[\s\[]*[\d.,\s-]*$`)
	// nameEnd matches text that starts with the rest of a field's name.
	nameEnd    = regexp.MustCompile(`^[\w.-]*\\*"\s*:`)
	digitsOnly = regexp.MustCompile(`^[\d.-]+$`)
)

// isStructure reports whether some bytes of a body are part of a field's name, a number or a word of the protocol.
// A secret that happens to equal one is left there, since the event would otherwise mean something else.
func isStructure(body []byte, start, end int) bool {
	const context = 80
	before, after := body[max(0, start-context):start], body[end:min(len(body), end+context)]
	isInNumber := digitsOnly.Match(body[start:end]) && numberPlace.Match(before)
	return isInNumber || nameEnd.Match(after) || protocolPlace.Match(before)
}
