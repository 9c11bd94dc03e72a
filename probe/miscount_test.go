package probe

import (
	"fmt"
	"strings"
	"testing"
)

func TestNoRateLeadsWithADistrustedCount(t *testing.T) {
	withCall := func(r *reply) *reply { return r.delta(r.now(), `"tool_calls":[{"function":{"name":"save"}}]`) }
	for name, c := range map[string]struct {
		reply            *reply
		usage, reasoning int
		decode, e2e      float64
		serversRate      string
		isWholeWrong     bool
	}{
		// The text comes from 1 s to 2 s.
		"too low":                   {newReply().answer(101, 1000, 10), 9, 0, 100, 50.5, "8.00 tok/s", true},
		"too low, with a tool call": {withCall(newReply().answer(101, 1000, 10)), 9, 0, 100, 50.5, "8.00 tok/s", true},
		"too high":                  {newReply().answer(11, 1000, 100), 41, 0, 10, 5.5, "40.0 tok/s", true},
		"a few control tokens":      {newReply().answer(3, 1000, 500), 8, 0, 2, 4, "7.00 tok/s", false},
		"R rounded down":            {newReply().answer(41, 1000, 25), 115, 64, 40, 57.5, "50.0 tok/s", false},
		"too high, beside R":        {newReply().answer(41, 1000, 25), 3065, 64, 40, 52.5, "3000 tok/s", true},
	} {
		t.Run(name, func(t *testing.T) {
			for _, r := range withRedacted(c.reply.usage(c.usage, reasoningTokens(c.reasoning)).done()) {
				m := r.Metrics
				figures{
					"decode": {m.DecodeRate, c.decode}, "TPOT": {m.TPOT, 1000 / c.decode}, "e2e": {m.E2ERate, c.e2e},
					"reported": {r.Tokens.Output, float64(c.usage)}, "trusted": {r.TrustedOutput(), 2 * c.e2e},
				}.check(t)
				if !m.DecodeRate.Estimated || !m.TPOT.Estimated || !r.ITL.Estimated {
					t.Errorf("not marked as estimates: %+v", m)
				}
				if !containsAll(m.DecodeRate.Caveat, fmt.Sprint("count of ", c.usage-c.reasoning), c.serversRate) {
					t.Errorf("caveat %q", m.DecodeRate.Caveat)
				}
				quotesServer := strings.Contains(m.E2ERate.Caveat, fmt.Sprint("count of ", c.usage))
				if m.E2ERate.Estimated != c.isWholeWrong || quotesServer != c.isWholeWrong {
					t.Errorf("end-to-end: %+v", m.E2ERate)
				}
			}
		})
	}
}

// Each reply has 101 tokens in 1 s, and 1 + 2 + … + 101 is 5,151.
func TestRunningTotalsThatWereAddedUp(t *testing.T) {
	inEachEvent := newReply()
	for i := 1; i <= 101; i++ {
		const format = `{"choices":[{"delta":{"content":%q}}],"usage":{"completion_tokens":%d}}`
		inEachEvent.event(float64(990+10*i), fmt.Sprintf(format, inEachEvent.word(), i*(i+1)/2))
	}
	reasoned := func() *reply { return newReply().words("reasoning", 40, 1000, 10).answer(61, 1400, 10) }
	call := `"tool_calls":[{"function":{"name":"save"}}]`
	for name, reply := range map[string]*reply{
		"in each event":           inEachEvent,
		"at the end":              newReply().answer(101, 1000, 10).usage(5151, ""),
		"with a tool call":        newReply().answer(101, 1000, 10).delta(2000, call).usage(5151, ""),
		"with reasoning":          reasoned().usage(5151, ""),
		"with a sum of reasoning": reasoned().usage(5151, reasoningTokens(820)),
	} {
		for _, r := range withRedacted(reply.done()) {
			figures{name: {r.Metrics.DecodeRate, 100}, name + ", e2e": {r.Metrics.E2ERate, 50.5}}.check(t)
			mismatch, _ := r.Finding("count-mismatch")
			if findingIDs(r) != "count-mismatch" || !strings.Contains(mismatch.Advice, "running totals") {
				t.Errorf("%s: %+v", name, r.Findings)
			}
			if r.ITL.N != 100 || !strings.HasPrefix(r.Verdict().Text, "Smooth: ~100 tok/s") {
				t.Errorf("%s: %d ITL samples, and %q", name, r.ITL.N, r.Verdict().Text)
			}
		}
	}
}

// The running totals of 30 tokens add up to 465.
func TestReasoningIsNotTakenForRunningTotals(t *testing.T) {
	for name, reply := range map[string]*reply{
		"reported":   newReply().answer(30, 0, 10).usage(465, reasoningTokens(435)),
		"rounded":    newReply().answer(30, 0, 10).usage(465, reasoningTokens(425)),
		"only shown": newReply().delta(0, `"reasoning":""`).answer(30, 0, 10).usage(465, ""),
	} {
		if r := reply.done(); findingIDs(r) != "hidden-reasoning" || r.TrustedOutput().Value != 465 {
			t.Errorf("%s: findings %s, output %+v", name, findingIDs(r), r.TrustedOutput())
		}
	}
}
