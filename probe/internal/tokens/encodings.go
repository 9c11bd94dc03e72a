package tokens

import (
	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

// Each encoding splits text with a pattern before it merges bytes. These are OpenAI's, as tiktoken-go has them.
const (
	contraction = `(?i:'s|'t|'re|'ve|'m|'ll|'d)`
	wordPrefix  = `[^\r\n\p{L}\p{N}]?`
	notLower    = `[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]`
	notUpper    = `[\p{Ll}\p{Lm}\p{Lo}\p{M}]`
	spaces      = `\s+(?!\S)|\s+`

	o200kPattern = wordPrefix + notLower + `*` + notUpper + `+` + contraction + `?|` +
		wordPrefix + notLower + `+` + notUpper + `*` + contraction + `?|` +
		`\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|` + spaces
	cl100kPattern = contraction + `|` + wordPrefix + `\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|` + spaces
	gpt2Pattern   = `'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|` + spaces
)

// newEncoder builds an encoder from the embedded vocabulary, with no special tokens. tiktoken.GetEncoding would
// download the vocabulary unless its loader were replaced, and that loader belongs to the whole process.
func newEncoder(name, pattern string) (_ *tiktoken.Tiktoken, vocabulary map[string]int, err error) {
	if vocabulary, err = loader.NewOfflineLoader().LoadTiktokenBpe(name + ".tiktoken"); err != nil {
		return nil, nil, err
	}
	core, err := tiktoken.NewCoreBPE(vocabulary, nil, pattern)
	if err != nil {
		return nil, nil, err
	}
	encoding := &tiktoken.Encoding{Name: name, PatStr: pattern, MergeableRanks: vocabulary}
	return tiktoken.NewTiktoken(core, encoding, nil), vocabulary, nil
}
