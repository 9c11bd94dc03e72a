package probe

import (
	"tokbeat/probe/internal/tokens"
	"tokbeat/probe/internal/wire"
)

// Dialects lists the names that Header.Dialect may have.
func Dialects() []string { return wire.Names() }

// Tokenizers lists the names that Header.Tokenizer may have.
func Tokenizers() []string { return tokens.Names() }

// LoadTokenizer loads an encoding now, so that the work does not fall inside a measurement.
func LoadTokenizer(name string) { tokenizerFor(name).Load() }

// tokenizerFor falls back to the default, so that a recording from a later version still opens.
func tokenizerFor(name string) *tokens.Tokenizer {
	tokenizer, err := tokens.Named(name)
	if err != nil {
		tokenizer, _ = tokens.Named(tokens.Default)
	}
	return tokenizer
}
