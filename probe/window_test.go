package probe

import (
	"strings"
	"testing"
)

// Each chunk is two tokens to the tokenizer, and loses its label if the server's count shows that it is one.
func TestACountNearTheNumberOfChunksMeansOneTokenEach(t *testing.T) {
	for _, c := range []struct{ chunks, usage, multiToken int }{
		{19, 19, 19}, // too few chunks to tell
		{20, 20, 0},
		{30, 32, 0}, // two tokens over
		{30, 33, 30},
		{200, 204, 0}, // 2% over
		{200, 205, 200},
	} {
		r := newReply().each(c.chunks, 0, `{"choices":[{"delta":{"content":" two words"}}]}`)
		if got := r.usage(c.usage, "").done().Counts.MultiTokenEvents; got != c.multiToken {
			t.Errorf("%+v: %d are multi-token", c, got)
		}
	}
}

func TestWhenAServersCountLooksWrong(t *testing.T) {
	for _, c := range []struct {
		usage, reasoning int // beside 100 tokens of text
		isWrong          bool
	}{
		{200, 0, false},
		{201, 0, true},
		{50, 0, false},
		{49, 0, true},
		{614, 500, false}, // 14% over the text
		{616, 500, true},
	} {
		r := newReply().answer(100, 0, 10).usage(c.usage, reasoningTokens(c.reasoning)).done()
		if caveat := r.Metrics.DecodeRate.Caveat; strings.Contains(caveat, "looks wrong") != c.isWrong {
			t.Errorf("%+v: caveat %q", c, caveat)
		}
	}
}

func TestAToolCallExplainsACountFarAboveTheText(t *testing.T) {
	r := newReply().delta(0, `"reasoning":""`).answer(10, 10, 10).
		delta(110, `"tool_calls":[{"function":{"name":"save"}}]`).
		usage(50, "").done()
	if r.Window.Hidden || r.Window.Tokens.Value != 50 || r.Metrics.DecodeRate.Caveat != "" {
		t.Errorf("window %+v, rate %+v", r.Window, r.Metrics.DecodeRate)
	}
}

// For 100 tokens of text, the count must be over 100 × 1.15 + 2.
func TestAnUnknownFieldBesideTextIsSuspectedOnlyOfALargeSurplus(t *testing.T) {
	for usage, want := range map[int]bool{116: false, 118: true} {
		r := newReply().each(100, 0, `{"choices":[{"delta":{"content":"WORD","sketch":"x"}}]}`).usage(usage, "").done()
		if caveat := r.Metrics.DecodeRate.Caveat; strings.Contains(caveat, "cannot read") != want {
			t.Errorf("a count of %d: caveat %q", usage, caveat)
		}
	}
}

func TestOnlyThreeKindsOfUnreadOutputAreNamed(t *testing.T) {
	r := newReply()
	for _, field := range []string{"a", "b", "a", "c", "d"} {
		r.delta(10, `"`+field+`":"x"`)
	}
	unknown(t, "cannot read (a, b, c)", r.done().Metrics.TTFT)
}

// One token too many in the first arrival is 2% of 50 tokens after the first, and more than that of 49.
func TestAFirstArrivalOfSeveralTokensGetsACaveatOverTwoPercent(t *testing.T) {
	for later, want := range map[int]bool{49: false, 48: true} {
		caveat := newReply().batch(0, 2).answer(later, 10, 10).done().Metrics.DecodeRate.Caveat
		if strings.Contains(caveat, "the first arrival held 2 tokens") != want {
			t.Errorf("%d later tokens: caveat %q", later, caveat)
		}
	}
}

func TestITLIsAnEstimateOnlyIfTheTokenizerSplitsAChunk(t *testing.T) {
	single, split := newReply().answer(5, 0, 10).done(), newReply().answer(5, 0, 10).batch(50, 2).done()
	if single.ITL.Estimated || !split.ITL.Estimated {
		t.Errorf("one token each: %v; a chunk of two: %v", single.ITL.Estimated, split.ITL.Estimated)
	}
}
