package telemetry

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"tokbeat/probe"
)

func scrapeOfOneStream() string {
	const word = `data: {"choices":[{"delta":{"content":" a"}}]}` + "\n\n"
	const usage = `data: {"choices":[],"usage":{"completion_tokens":2}}` + "\n\n"
	metrics := New()
	metrics.Observe(probe.Inspect(probe.Trace{
		Header: probe.Header{Request: probe.Request{URL: "http://host:81/v1", Model: "m"}},
		Reads:  []probe.Read{{At: 500e6, Data: word}, {At: 530e6, Data: word + usage + "data: [DONE]\n\n"}},
		End:    &probe.End{At: 750e6, Cause: probe.EOF},
	}).Report())
	recorder := httptest.NewRecorder()
	metrics.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return recorder.Body.String()
}

func TestNamesAndBuckets(t *testing.T) {
	const labels = `gen_ai_operation_name="chat",gen_ai_provider_name="openai",` +
		`gen_ai_request_model="m",server_address="host",server_port="81"`
	scrape := scrapeOfOneStream()
	for _, want := range []string{
		`gen_ai_client_operation_duration_seconds_sum{error_type="",` + labels + `} 0.75`,
		`gen_ai_client_operation_time_to_first_chunk_seconds_bucket{` + labels + `,le="0.32"} 0`,
		`gen_ai_client_operation_time_to_first_chunk_seconds_bucket{` + labels + `,le="0.64"} 1`,
		`gen_ai_client_operation_time_per_output_chunk_seconds_sum{` + labels + `} 0.03` + "\n",
		`gen_ai_client_operation_time_to_first_chunk_seconds_sum{` + labels + `} 0.5` + "\n",
		`le="81.92"`, `gen_ai_token_type="output"`, `le="6.7108864e+07"`,
	} {
		if !strings.Contains(scrape, want) {
			t.Errorf("the scrape lacks %s", want)
		}
	}
	// Each of the four histograms has 14 buckets and +Inf.
	if buckets := strings.Count(scrape, "_bucket{"); buckets != 4*15 {
		t.Errorf("the scrape has %d buckets", buckets)
	}
	if strings.Contains(scrape, `"input"`) {
		t.Error("an unknown input count was observed")
	}
}

func TestPromtoolAcceptsTheScrape(t *testing.T) {
	promtool := os.Getenv("TOKBEAT_PROMTOOL")
	if promtool == "" {
		t.Skip("TOKBEAT_PROMTOOL is not set")
	}
	check := exec.CommandContext(t.Context(), promtool, "check", "metrics")
	check.Stdin = strings.NewReader(scrapeOfOneStream())
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}
