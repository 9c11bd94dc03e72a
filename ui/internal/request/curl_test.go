package request

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
)

func TestTheKeyHasAPlaceholderWhereTheAPIWantsIt(t *testing.T) {
	const contentType = `-H 'content-type: application/json' `
	for _, c := range []struct {
		request probe.Request
		want    string
	}{
		{
			probe.Request{URL: "https://a.test/v1", Dialect: "anthropic"},
			`'https://a.test/v1' ` + contentType + `-H 'x-api-key: '"$API_KEY" `,
		},
		{
			probe.Request{URL: "https://a.test/m:stream?key=abc&alt=sse&sig=x", Dialect: "gemini"},
			`'https://a.test/m:stream?alt=sse&key='"$API_KEY"'&sig='"$PARAM_SIG" ` + contentType,
		},
		{
			probe.Request{URL: "https://a.test", Headers: map[string]string{"api-key": "abc", "home": "x"}},
			`'https://a.test' -H 'api-key: '"$API_KEY" ` + contentType + `-H 'home: '"$HEADER_HOME" `,
		},
		{
			probe.Request{URL: "http://[::1]:80/v1", Headers: map[string]string{"accept-encoding": "gzip"}},
			`--globoff 'http://[::1]:80/v1' -H 'accept-encoding: gzip' ` + contentType + `--compressed `,
		},
		{
			probe.Request{URL: "http://a.test/Zq81vB7kLm2Xw9Pd4/v1", Headers: map[string]string{"host": "a.test"}},
			`'http://a.test/'"$PATH_KEY"'/v1' ` + contentType,
		},
		{
			probe.Request{URL: "file:///v1"},
			`"$BASE_URL"'/v1' -H 'authorization: Bearer '"$API_KEY" ` + contentType,
		},
	} {
		c.request.Body = "{}"
		got, err := Read(probe.Header{Request: c.request}).Curl()
		if want := "curl --no-buffer " + c.want + "--data-raw '{}'"; got != want || err != nil {
			t.Errorf("got  %s (%v)\nwant %s", got, err, want)
		}
	}
}

func TestAHeaderThatHTTPForbidsIsRefused(t *testing.T) {
	for name, value := range map[string]string{"@file": "x", "accept": "a\r\nb: c", "user-agent": "\u009b"} {
		request := probe.Request{Body: "{}", Headers: map[string]string{name: value}}
		if command, err := Read(probe.Header{Request: request}).Curl(); err == nil {
			t.Errorf("got %q", command)
		}
	}
}

func TestTheCommandSendsWhatWasRecorded(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl")
	}
	const awkward = "it's \"$HOME\" `echo a` $(echo b) \\n %s !! \n\x1b[201~\x7f\u009b\u202e 👩‍💻 \U000e0041 नमस्ते"
	const agent = `a'b "$HOME" \`
	for _, prompt := range []string{awkward, strings.Repeat(awkward, 5000)} {
		type arrival struct {
			*http.Request
			body []byte
		}
		arrivals := make(chan arrival, 1)
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			arrivals <- arrival{r, body}
		}))
		defer server.Close()
		quoted, _ := json.Marshal(prompt)
		command, err := Read(probe.Header{Request: probe.Request{
			URL:  server.URL + "/it's/$HOME/{a,b}/[1-2]?alt=a%26b&key=old",
			Body: "{\n\t\"prompt\": " + string(quoted) + "\n}",
			Headers: map[string]string{
				"authorization": "Bearer old", "user-agent": agent, "cookie": "a=b", "content-length": "3",
			},
		}}).Curl()
		if err != nil || strings.ContainsFunc(command, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("got %q, %v", command, err)
		}
		shell := exec.CommandContext(t.Context(), "sh")
		shell.Stdin, shell.Env = strings.NewReader(command), []string{"PATH=" + os.Getenv("PATH"), "API_KEY=new"}
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		got := <-arrivals
		for _, c := range [][2]string{
			{got.Method + " " + got.URL.Path, "POST /it's/$HOME/{a,b}/[1-2]"},
			{got.URL.RawQuery, "alt=a%26b&key=new"},
			{got.Header.Get("Authorization"), "Bearer new"},
			{got.UserAgent(), agent},
			{got.Header.Get("Cookie"), ""},
			{gjson.GetBytes(got.body, "prompt").Str, prompt},
		} {
			if c[0] != c[1] {
				t.Errorf("got %.200q, want %.200q", c[0], c[1])
			}
		}
	}
}
