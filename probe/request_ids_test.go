package probe

import (
	"maps"
	"testing"
)

func TestRequestIDsAreFoundByTheirNamesAndSurviveRedaction(t *testing.T) {
	want := map[string]string{
		"x-request-id": "1", "request-id": "2", "x-amzn-requestid": "3", "apim-request-id": "4", "cf-ray": "5",
		"x-generation-id": "6", "x-amz-cf-id": "7", "mistral-correlation-id": "8",
	}
	reply := newReply().say(1, "Hi")
	reply.Response.Headers = map[string]string{
		"x-auth-request-id": "a", "x-session-trace-id": "b", "openai-organization": "c", "x-trace-id": "",
	}
	maps.Copy(reply.Response.Headers, want)
	for _, r := range withRedacted(reply.done()) {
		if !maps.Equal(r.RequestIDs, want) {
			t.Errorf("got %v", r.RequestIDs)
		}
	}
}

func TestWhatStandsForARemovedValueIsNoRequestID(t *testing.T) {
	reply := newReply()
	reply.Response.Headers = map[string]string{"x-amz-cf-id": "CloudFront", "x-request-id": "REMOVED"}
	if got := mustMarshal(t, reply.done().RequestIDs); got != "{}" {
		t.Errorf("got %s", got)
	}
}

func TestAKeyIsMaskedInIDsAndMarks(t *testing.T) {
	const key = "sk-0123456789abcdef"
	reply := newReply().event(1, `{"id":"`+key+`","choices":[{"delta":{"tool_calls":[{"id":"`+key+
		`","function":{"name":"`+key+`"}}]}}]}`)
	reply.Header.Request.Headers = map[string]string{"authorization": "Bearer " + key}
	reply.Header.Marks = []Mark{{Note: "with " + key}}
	reply.Response.Headers = map[string]string{"x-generation-id": key}
	var stream Stream
	reply.done().Trace.Play(WithoutCredentials(&stream))
	if got := mustMarshal(t, stream.Report()); containsAny(got, key) || reply.Header.Marks[0].Note != "with "+key {
		t.Errorf("got %s from the marks %v", got, reply.Header.Marks)
	}
}
