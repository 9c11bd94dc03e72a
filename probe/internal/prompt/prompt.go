// Package prompt makes the prompts that experiments and load runs send.
package prompt

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// Fresh puts a prefix that no server has seen before text, so that no prefix cache can help it.
// It is random even in a seeded run, since a server's cache may still hold the prompts of an earlier run.
func Fresh(text string) string { return fmt.Sprintf("[%09d] %s", rand.IntN(1e9), text) }

var freshPrefix = regexp.MustCompile(`^\[\d{9}\]$`)

// IsFreshPrefix reports whether a word is one that Fresh puts before a text.
func IsFreshPrefix(word string) bool { return freshPrefix.MatchString(word) }

// words are one token each in all common vocabularies.
var words = strings.Fields(`
	time year people way day man thing world life hand part child eye place work week case point number group
	problem fact water room mother area money story month book job word business side kind head house service
	friend father power hour game line end member law car city name team minute idea body back face level office
	door health person art war history party result change morning reason girl moment air teacher force music
	market sense light river
`)

const (
	instruction       = "Write a long story that uses these words:"
	instructionTokens = 9
)

// Filler returns a request for a long reply that is this many tokens long, or as short as it can be.
func Filler(tokens int, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var text strings.Builder
	text.WriteString(instruction)
	for range tokens - instructionTokens {
		text.WriteString(" " + words[random.IntN(len(words))])
	}
	return text.String()
}
