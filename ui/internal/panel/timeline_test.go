package panel

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

// A column is 100 ms, so the mean is 23 / 8 chunks: under 3, and a burst starts at 9.
func TestABurstDoesNotLookLikeOneChunk(t *testing.T) {
	burst := slices.Repeat([]time.Duration{750 * ms}, 18)
	scene := sceneOf(tokensAt(append([]time.Duration{50 * ms, 150 * ms, 160 * ms, 250 * ms, 350 * ms}, burst...)...))
	scene.To = 800 * ms
	tracks, legend := scene.tracks(trackNameWidth+8, 0)
	checkLines(t, tracks[:1], "answer    │▒││   ▓")
	checkLines(t, legend[:1], "│ 1  ▒ 2–8  ▓ 9+ chunks")
}

func TestOnlyChannelsWithSomethingHaveALaneAndCallsHaveTheirNames(t *testing.T) {
	call := func(at time.Duration, calls string) probe.Read {
		return probe.Read{At: at, Data: `data: {"choices":[{"delta":{"tool_calls":[` + calls + "]}}]}\n\n"}
	}
	named := func(index, name string) string {
		return `{"index":` + index + `,"function":{"name":"` + name + `","arguments":"1"}}`
	}
	trace := tokensAt(250 * ms)
	trace.Reads = []probe.Read{
		call(5*ms, named("0", "天気")), call(105*ms, named("1", "ls")), call(106*ms, named("2", "cat")),
		{At: 250 * ms, Data: terminator},
	}
	tracks, _ := sceneOf(trace).tracks(trackNameWidth+25, 0)
	checkLines(t, tracks[:len(tracks)-1], "tool      │ 天気    │ ls, cat     ╷")
}

func TestCleanTextWrapsByWordsAndNotByChunks(t *testing.T) {
	trace := probe.Trace{End: &probe.End{}}
	for _, text := range []string{"It is quite un", "beli", "ef.", "\n  So", " it goes"} {
		trace.Reads = append(trace.Reads, probe.Read{Data: chunk("content", text)})
	}
	scene := sceneOf(trace)
	checkLines(t, scene.reply(22, 4)[1:], "╷It is quite un╷beli", "╷ef.╷", "  So╷ it goes")
	scene.CleanText = true
	checkLines(t, scene.reply(20, 4)[1:], "It is quite", "unbelief.", "  So it goes")
}

func TestAnEventsJSONIsIndentedAndItsFramingKept(t *testing.T) {
	raw := "event: x\r\ndata: {\"a\":{\"b\":\"c d\"},\"e\":1}\n\n"
	checkLines(t, strings.Split(indentEvent(raw, false, true, 10), "\n"),
		"event: x␍↵", "data: {", `  "a": {`, `    "b": "c d"`, "  },", `  "e": 1`, "}↵↵")
	tooDeep := strings.Repeat("[", 4000) + strings.Repeat("]", 4000)
	for _, raw := range []string{"data: [DONE]", `data: {"cut":`, tooDeep} {
		if got := indentEvent(raw, false, true, 10); got != raw {
			t.Errorf("%.20q became %.20q", raw, got)
		}
	}
}

func TestPanelsWithNothingToSayAreLeftOut(t *testing.T) {
	scene := sceneOf(tokensAt(100*ms, 120*ms, 140*ms, 170*ms))
	screen := strings.Join(LiveView(scene, 120, 40).Lines, "\n")
	for _, absent := range []string{"unexplained", "\n reasoning", "  per chunk"} {
		if strings.Contains(screen, absent) || !strings.Contains(screen, "per token ≈ per chunk") {
			t.Errorf("want no %q, and one histogram, in:\n%s", absent, screen)
		}
	}
}
