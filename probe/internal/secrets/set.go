// Package secrets removes credentials from a request, and overwrites them wherever the reply repeats them.
package secrets

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"tokbeat/probe/internal/tokens"
)

const (
	// A key shorter than this is a placeholder such as "EMPTY", and may well be a word of the reply.
	shortestInReply = 8
	// In an error's body shorter keys are masked too, since there is no model's text that a chance match could damage.
	shortestInError = 4
	// mostSecrets bounds the work for each byte of a reply. Any further ones are still removed from the request.
	mostSecrets = 256
)

// A certainty is how sure the place of a value makes it that the value is a credential.
type certainty int

const (
	possible certainty = iota // any other header, or a field whose name has several meanings
	likely                    // a cookie, or a parameter of the URL
	sure                      // its name or its scheme says so
	passed                    // it is sure, and the reply itself passes it to a tool
)

// A shape is how likely a value is to occur in a reply by chance.
type shape int

const (
	word     shape = iota // "reasoning"
	compound              // "my-secret-key", "content_block_delta", "1760000000"
	random                // "sk-4fQz81LmXw"
)

// placeholders are what people give a local server that checks no key, apart from plain words.
var placeholders = []string{Removed, "lm-studio", "not-needed"}

type secret struct {
	value     string
	certainty certainty
	shape     shape
}

// isMasked reports whether to overwrite the secret where a reply, or an error's body, repeats it.
// The less certain a secret is and the more it looks like a word, the likelier a match is to be ordinary text.
func (s secret) isMasked(inError bool) bool {
	switch {
	case inError && s.certainty == sure, s.certainty == passed:
		return true
	case len(s.value) < shortestInReply:
		return false
	case inError || s.certainty >= likely:
		return s.shape >= compound
	}
	return s.shape == random
}

// A Set holds the credentials of one request. The zero value is empty, and ready to use.
type Set struct {
	secrets []secret
	changes int // how often secrets has been added to
	removed int // how many values have been taken out of the body

	fields map[string]field // The patterns are slow, and messages and tools repeat a few names many times.

	hasMaskedText bool // a credential inside a longer text has been overwritten
	readsReply    bool // what is remembered from now on comes from the reply
}

// HasMaskedText reports whether a credential has been overwritten inside a longer text, such as a prompt.
func (s *Set) HasMaskedText() bool { return s.hasMaskedText }

// InRequest finds the secrets that are certain enough to be masked in the request's own prompt and URL.
func (s *Set) InRequest() *Finder {
	return s.finder(func(c secret) bool { return c.certainty >= likely && c.isMasked(false) })
}

// InReply finds the secrets that are masked in a reply, or in an error's body.
func (s *Set) InReply(isError bool) *Finder {
	return s.finder(func(c secret) bool { return c.isMasked(isError) })
}

var (
	schemeAndKey = regexp.MustCompile(`(?i)^(bearer|basic|token|key|api-?key)\s+(\S+)$`)
	// A value such as `Signature=abc, Id="def"` or a JSON object holds several.
	fieldSeparators = regexp.MustCompile(`[\s,;"]+`)
	fieldName       = regexp.MustCompile(`^[A-Za-z_-]+=([^=])`)
)

// remember notes a value, and those of its parts that a server may repeat alone.
func (s *Set) remember(value string, c certainty) {
	if match := schemeAndKey.FindStringSubmatch(value); match != nil {
		value, c = match[2], sure
		if pair, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(match[1], "basic") {
			user, password, _ := strings.Cut(string(pair), ":")
			s.add(cmp.Or(password, user), sure)
		}
	}
	if c == sure || !strings.Contains(value, " ") {
		s.add(value, c)
	}
	if fields := fieldSeparators.Split(value, mostSecrets); len(fields) > 1 {
		for _, field := range fields {
			if field = fieldName.ReplaceAllString(field, "$1"); looksRandom(field) {
				s.add(field, c)
			}
		}
	}
}

func (s *Set) add(value string, c certainty) {
	isPlaceholder := slices.Contains(placeholders, value) || strings.HasSuffix(value, "***")
	if len(value) < shortestInError || len(s.secrets) == mostSecrets || isPlaceholder {
		return
	}
	if c == sure && s.readsReply {
		c = passed
	}
	s.changes++
	if i := slices.IndexFunc(s.secrets, func(known secret) bool { return known.value == value }); i >= 0 {
		s.secrets[i].certainty = max(s.secrets[i].certainty, c)
		return
	}
	s.secrets = append(s.secrets, secret{value, c, shapeOf(value, c)})
}

func shapeOf(value string, c certainty) shape {
	switch {
	case looksRandom(value):
		return random
	case isPlainWord(value) && (c == possible || tokensIn(" "+value) == 1):
		return word
	}
	return compound
}

func isPlainWord(value string) bool {
	const longestWord = 15
	return utf8.RuneCountInString(value) <= longestWord && !strings.ContainsFunc(value, isNotLetter)
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

func looksRandom(value string) bool { return randomLength(value) > 0 }

// randomLength adds up the stretches of a value that no language would give: letters among digits, a long number
// beside other text, or letters that a tokenizer splits into many short tokens.
func randomLength(value string) (length int) {
	const shortest, shortestStretch, shortestLetters, sampled, lettersPerToken = 10, 6, 10, 64, 3
	if len(value) < shortest || !strings.ContainsFunc(value, unicode.IsLetter) {
		return 0
	}
	isSeparator := func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for stretch := range strings.FieldsFuncSeq(value[:min(len(value), 8*sampled)], isSeparator) {
		stretch = stretch[:min(len(stretch), sampled)]
		if len(stretch) >= shortestStretch && strings.ContainsFunc(stretch, unicode.IsDigit) ||
			len(stretch) >= shortestLetters && lettersPerToken*tokensIn(" "+stretch) > len(stretch) {
			length += len(stretch)
		}
	}
	return length
}

// tokensIn counts a text's tokens. A common word is one token and random letters are many, so this tells them apart.
func tokensIn(text string) int {
	tokenizer, _ := tokens.Named(tokens.Default)
	return tokenizer.Count(text)
}
