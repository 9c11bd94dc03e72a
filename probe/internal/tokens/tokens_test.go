package tokens

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
	"pgregory.net/rapid"

	"tokbeat/probe/internal/seeded"
)

func TestKnownCounts(t *testing.T) {
	for text, want := range map[string]int{"": 0, "Hello, world!": 4, "tokenization": 2, "<|endoftext|>": 7} {
		if got := tokenizers[Default].Count(text); got != want {
			t.Errorf("Count(%q) = %d, want %d", text, got, want)
		}
	}
}

// edgePieces are the pieces at whose edges the encodings' patterns have special cases.
var edgePieces = []string{
	" ", "  ", "\n", "\n\n", "\r\n", "\t", "\u00a0", "the", " The", "HTTP", "camelCase", "'s", "'LL", "’s",
	"1", "2345", ".", "...", "/", "_", "(x)", "é", "e\u0301", "漢字", "。", "🙂", "हिन्दी", " <|endoftext|>",
}

func TestCountingInPiecesEqualsTiktoken(t *testing.T) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	for name, tokenizer := range tokenizers {
		reference, err := tiktoken.GetEncoding(name)
		if err != nil {
			t.Fatal(err)
		}
		seeded.Check(t, func(t *rapid.T) {
			text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(edgePieces), 0, 60).Draw(t, "pieces"), "")
			if got, want := tokenizer.Count(text), len(reference.EncodeOrdinary(text)); got != want {
				t.Fatalf("%s counts %d in %q, and tiktoken %d", tokenizer.name, got, text, want)
			}
		})
	}
}

func TestPrefixesInAnyOrder(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOfN(rapid.SampledFrom(edgePieces), 200, 600).Draw(t, "pieces")
		var prefixes Prefixes
		for range 5 {
			text := strings.Join(pieces[:rapid.IntRange(0, len(pieces)).Draw(t, "length")], "")
			if got, want := prefixes.Count(tokenizers[Default], text), tokenizers[Default].Count(text); got != want {
				t.Fatalf("%d, want %d", got, want)
			}
		}
	})
}

func TestNoPieceIsLongEnoughToBeSlow(t *testing.T) {
	if got := pieceLength(strings.Repeat("漢", 100_000)); got != 1002 { // the first character boundary from 1,000 on
		t.Errorf("the first piece of an unbroken run is %d bytes", got)
	}
}

// BenchmarkUnbrokenRun shows that the cost of a byte does not grow with the run.
func BenchmarkUnbrokenRun(b *testing.B) {
	tokenizer := tokenizers[Default]
	tokenizer.Load()
	for _, size := range []int{30_000, 300_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			text := strings.Repeat("a", size)
			b.SetBytes(int64(size))
			for b.Loop() {
				clear(tokenizer.cache)
				tokenizer.Count(text)
			}
		})
	}
}
