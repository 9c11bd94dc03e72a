// Package tokens estimates token counts with tiktoken, offline and in linear time.
package tokens

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
)

// Default is the encoding of OpenAI's current models.
const Default = "o200k_base"

const (
	// longestPiece bounds the cost of an unbroken run, in which encoding is quadratic.
	// The count can shift by one at each forced cut.
	longestPiece = 1000
	// cacheBytes bounds the cache of a process that runs for days.
	cacheBytes = 8 << 20
	// cacheEntryBytes is roughly what the map spends on an entry beside its text.
	cacheEntryBytes = 48
)

var tokenizers = map[string]*Tokenizer{
	Default:       {name: Default, pattern: o200kPattern},
	"cl100k_base": {name: "cl100k_base", pattern: cl100kPattern},
	"p50k_base":   {name: "p50k_base", pattern: gpt2Pattern},
	"r50k_base":   {name: "r50k_base", pattern: gpt2Pattern},
}

// A Tokenizer counts in one encoding. It loads on first use and is safe for concurrent use.
type Tokenizer struct {
	name       string
	pattern    string
	once       sync.Once
	encoder    *tiktoken.Tiktoken
	vocabulary map[string]int

	mu     sync.RWMutex
	cache  map[string]int
	cached int // bytes
}

// Names lists the encodings.
func Names() []string { return slices.Sorted(maps.Keys(tokenizers)) }

// Named returns the process's one Tokenizer for an encoding, without loading it.
func Named(name string) (*Tokenizer, error) {
	if t, ok := tokenizers[name]; ok {
		return t, nil
	}
	return nil, fmt.Errorf("unknown tokenizer %q: choose from %s", name, strings.Join(Names(), ", "))
}

// Name is the encoding's name.
func (t *Tokenizer) Name() string { return t.name }

// Load reads the embedded vocabulary, which takes a few tenths of a second the first time.
func (t *Tokenizer) Load() {
	t.once.Do(func() {
		encoder, vocabulary, err := newEncoder(t.name, t.pattern)
		if err != nil {
			panic(fmt.Sprintf("embedded vocabulary %s: %v", t.name, err))
		}
		t.encoder, t.vocabulary, t.cache = encoder, vocabulary, map[string]int{}
	})
}

// Count returns the number of tokens in text. Special-token text counts as plain text.
func (t *Tokenizer) Count(text string) int {
	count := 0
	for text != "" {
		n := pieceLength(text)
		count += t.countPiece(text[:n])
		text = text[n:]
	}
	return count
}

func (t *Tokenizer) countPiece(piece string) int {
	if len(piece) == 1 {
		return 1 // every byte is a token
	}
	t.Load()
	if isPlainWord(piece) {
		if _, ok := t.vocabulary[piece]; ok {
			return 1
		}
	}
	t.mu.RLock()
	count, ok := t.cache[piece]
	t.mu.RUnlock()
	if ok {
		return count
	}
	count = len(t.encoder.EncodeOrdinary(piece))
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cached += len(piece) + cacheEntryBytes; t.cached > cacheBytes {
		clear(t.cache)
		t.cached = 0
	}
	t.cache[strings.Clone(piece)] = count // without the copy, the key would keep its whole read in memory
	return count
}

// isPlainWord reports whether piece is like " word" or "Word", which no encoding's pattern splits.
func isPlainWord(piece string) bool {
	word := strings.TrimPrefix(piece, " ")
	for i := range len(word) {
		if c := word[i]; (c < 'a' || c > 'z') && (i > 0 || c < 'A' || c > 'Z') {
			return false
		}
	}
	return true
}

// pieceLength finds the first place where every encoding's pattern also splits text:
// where letters end, or before a space that follows something else.
// Counting pieces apart therefore gives the count of the whole, and lets them be cached.
func pieceLength(text string) int {
	var afterLetter, afterNonSpace bool
	for i, r := range text {
		letter := unicode.IsLetter(r)
		lettersEnd := afterLetter && !letter && r != '\'' && (r < utf8.RuneSelf || !unicode.IsMark(r))
		if lettersEnd || afterNonSpace && r == ' ' || i >= longestPiece {
			return i
		}
		afterLetter, afterNonSpace = letter, !unicode.IsSpace(r)
	}
	return len(text)
}
