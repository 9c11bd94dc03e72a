package probe

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func cutEvery(size int, text string) (pieces []string) {
	for ; text != ""; text = text[min(size, len(text)):] {
		pieces = append(pieces, text[:min(size, len(text))])
	}
	return pieces
}

// callBodies returns a reply with one tool call in each of several APIs.
func callBodies(arguments string, pieceSize int) map[string]string {
	inPieces := func(start, event, end string) (events []string) {
		for _, piece := range cutEvery(pieceSize, arguments) {
			events = append(events, strings.Replace(event, "PIECE", quoted(piece), 1))
		}
		return append(append([]string{start}, events...), end)
	}
	claude := inPieces(
		`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"t","name":"run"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":PIECE}}`,
		`{"type":"message_stop"}`)
	return map[string]string{
		"chat": sse(inPieces(
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c","function":{"name":"run"}}]}}]}`,
			`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":PIECE}}]}}]}`, "[DONE]")...),
		"responses": sse(inPieces(
			`{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call","name":"run"}}`,
			`{"type":"response.function_call_arguments.delta","output_index":0,"delta":PIECE}`,
			`{"type":"response.function_call_arguments.done","output_index":0,"arguments":`+quoted(arguments)+`}`)...),
		"anthropic": sse(claude...),
		"bedrock":   invokeFrames(claude...),
		"ollama": `{"message":{"tool_calls":[{"function":{"name":"run","arguments":` + arguments + `}}]},"done":true}` +
			"\n",
	}
}

func inReadsOf(size int, body string) Trace {
	trace := Trace{End: &End{Cause: EOF}}
	for _, data := range cutEvery(size, body) {
		trace.Reads = append(trace.Reads, Read{Data: data})
	}
	return trace
}

func TestAKeyInTheReplysOwnCallIsMaskedHoweverItIsCut(t *testing.T) {
	stars := regexp.MustCompile(`\*+`)
	for arguments, want := range map[string]string{
		`{"api_key":"Zq81vB7kLm2","city":"Oslo"}`:           `{"api_key":"*","city":"Oslo"}`,
		`{"user":"ann","pwd":"data","on":true}`:             `{"user":"ann","pwd":"*","on":true}`,
		`{"a":{"password":"Zq81\"x y"},"secret":"kLm2"}`:    `{"a":{"password":"*"},"secret":"*"}`,
		`{"cookie":"sid=Zq81; b=kLm2"}`:                     `{"cookie":"*"}`,
		`{"headers":{"X-Tenant":"Zq81vB7kLm2"}}`:            `{"headers":{"X-Tenant":"*"}}`,
		`{"api_keys":["Zq81vB7","kLm2vB7"]}`:                `{"api_keys":["*","*"]}`,
		`{"db":"postgres://ann:Zq81@db:5432/x"}`:            `{"db":"postgres://ann:*@db:5432/x"}`,
		`{"run":"curl -H 'X: Bearer Zq81vB7kLm2Xw9Pd4' h"}`: `{"run":"curl -H 'X: Bearer *' h"}`,
		`{"run":"PGPASSWORD=Zq81 psql"}`:                    `{"run":"PGPASSWORD=* psql"}`,
	} {
		for _, pieceSize := range []int{1, 7, 1000} {
			for api, body := range callBodies(arguments, pieceSize) {
				for _, readSize := range []int{3, len(body)} {
					trace := inReadsOf(readSize, body)
					got := withoutKeys(trace)
					masked := joinReads(got.Trace.Reads)
					if stars.ReplaceAllString(got.ToolCalls[0].Arguments, "*") != want || leaks(masked) {
						t.Fatalf("%s, pieces of %d, reads of %d: %+v", api, pieceSize, readSize, got.ToolCalls)
					}
					sameFigures(t, api+" "+arguments, got, Inspect(trace).Report())
					if again := withoutKeys(got.Trace); !reflect.DeepEqual(again.Trace, got.Trace) {
						t.Fatalf("%s %s changes when it is opened again", api, arguments)
					}
				}
			}
		}
	}
}

func TestAKeyInACallThatIsCutShortIsMasked(t *testing.T) {
	for _, pieceSize := range []int{16, 1000} {
		for api, body := range callBodies(`{"api_key":"Zq81vB7kLm2Xw9Pd4"}`, pieceSize) {
			for end := range len(body) {
				if got := joinReads(withoutKeys(inReadsOf(40, body[:end])).Trace.Reads); leaks(got) {
					t.Fatalf("%s: %s", api, got)
				}
			}
		}
	}
}

func TestSecretsThatOnlyTheReplyShows(t *testing.T) {
	const call = `{"choices":[{"delta":{"tool_calls":[{"index":N,"function":{"name":"f","arguments":"PIECE"}}]}}]}`
	piece := func(index, text string) string { return strings.NewReplacer("N", index, "PIECE", text).Replace(call) }
	for name, body := range map[string]string{
		"calls that take turns": sse(piece("0", `{\"pwd\":\"Zq`), piece("1", `{\"a\":1}`), piece("0", `81kLm2\"}`)),
		"a prefixed key":        sse(piece("0", `{\"a\":\"s`), piece("0", `k-Zq81`), piece("0", `vB7kLm2Xw9Pd4\"}`)),
		"a key that is then said": sse(piece("0", `{\"pwd\":\"Zq81vB7kLm2\"}`),
			`{"choices":[{"delta":{"content":"I used Zq81vB7kLm2."}}]}`),
		"a field named by a path": sse(`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f",` +
			`"partialArgs":[{"jsonPath":"$.db.password","stringValue":"Zq81"}]}}]}}]}`),
		"an error": sse(`{"error":{"message":"cannot reach redis://:Zq81@cache"}}`),
	} {
		if got := everything(withoutKeys(inReadsOf(9, body))); leaks(got) {
			t.Errorf("%s: %s", name, got)
		}
	}
	failed := inReadsOf(9, "cannot reach amqp://ann:Zq81@queue")
	failed.Response = &Response{Status: 500}
	if got := joinReads(withoutKeys(failed).Trace.Reads); got != "cannot reach amqp://ann:****@queue" {
		t.Error(got)
	}
}

func TestOrdinaryCallsAreNeitherChangedNorHeld(t *testing.T) {
	const arguments = `{"key":"Enter","max_tokens":"many","url":"https://host:8080/@ann?key=name&page=2",` +
		`"code":"token = next(password=password)\nurl = f'redis://u:{password}@h'","text":"a long line of words"}`
	for api, body := range callBodies(arguments, 4) {
		if got := joinReads(withoutKeys(inReadsOf(50, body)).Trace.Reads); got != body {
			t.Errorf("%s: %s", api, got)
		}
	}
	var got Collector
	sink := WithoutCredentials(&got)
	sink.Begin(Header{})
	events := strings.SplitAfter(callBodies(`{"text":"a long line of words"}`, 4)["chat"], "\n\n")
	for i, event := range events {
		if sink.Read(Read{Data: event}); len(got.Trace.Reads) != i+1 {
			t.Fatalf("%s is held", event)
		}
	}
}
