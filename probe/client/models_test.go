package client

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
)

func TestChooseModel(t *testing.T) {
	for list, want := range map[string]string{
		`{"data":[{"id":"only"}]}`:         "only",
		`{"data":[{"id":"a"},{"id":"b"}]}`: "[a b]",
		`[{"id":"bare"}]`:                  "bare",
		`<html>`:                           "",
	} {
		o := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
			flush(w, map[string]string{"/v1/models": list}[r.URL.Path])
		})
		c, _ := New(Options{URL: o.URL})
		err := c.ChooseModel(t.Context())
		got := c.Describe(Call{}).Model
		if choice := (*ModelChoiceError)(nil); errors.As(err, &choice) {
			got = fmt.Sprint(choice.Models)
		}
		if got != want {
			t.Errorf("%s: %q, %v", list, got, err)
		}
	}
}

func TestEveryPageOfModelsIsRead(t *testing.T) {
	const all = "the server has 3 models; pick one with --model: a, b, c"
	for _, c := range []struct {
		dialect string
		pages   map[string]string // by path and query
		want    string
	}{
		{"anthropic", map[string]string{
			"/v1/models?limit=1000":            `{"data":[{"id":"a"},{"id":"b"}],"has_more":true,"last_id":"b"}`,
			"/v1/models?limit=1000&after_id=b": `{"data":[{"id":"c"}],"has_more":false,"last_id":"c"}`,
		}, all},
		{"gemini", map[string]string{
			"/v1beta/models?pageSize=1000":                `{"models":[{"name":"models/a"}],"nextPageToken":"x="}`,
			"/v1beta/models?pageSize=1000&pageToken=x%3D": `{"models":[{"name":"models/b"},{"name":"models/c"}]}`,
		}, all},
		{"cohere", map[string]string{
			"/v1/models?endpoint=chat&page_size=1000":              `{"models":[{"name":"a"}],"next_page_token":"x"}`,
			"/v1/models?endpoint=chat&page_size=1000&page_token=x": `{"models":[{"name":"b"},{"name":"c"}]}`,
		}, all},
		{"anthropic", map[string]string{ // a server that ignores the token
			"/v1/models?limit=1000":            `{"data":[{"id":"a"}],"last_id":"a"}`,
			"/v1/models?limit=1000&after_id=a": `{"data":[{"id":"a"}],"last_id":"a"}`,
		}, "<nil>"},
		{"gemini", map[string]string{ // the second page fails
			"/v1beta/models?pageSize=1000": `{"models":[{"name":"models/a"}],"nextPageToken":"x"}`,
		}, "the server has at least 1 model; pick one with --model: a"},
	} {
		o := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
			if page, ok := c.pages[r.RequestURI]; ok {
				flush(w, page)
			} else {
				http.NotFound(w, r)
			}
		})
		client, _ := New(Options{URL: o.URL, Dialect: c.dialect})
		if got := fmt.Sprint(client.ChooseModel(t.Context())); got != c.want {
			t.Errorf("%s: %s", c.dialect, got)
		}
	}
}

func TestARefusedListIsShownAsWhatItIs(t *testing.T) {
	o := startServer(t, "HTTP/1.1", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, `{"error":{"message":"bad key `+r.Header.Get("X-Goog-Api-Key")+`"}}`, http.StatusUnauthorized)
	})
	c, _ := New(Options{URL: o.URL, Dialect: "gemini", Headers: []string{"X-Goog-Api-Key: sk-secret"}})
	const want = "no --model was given, and the server's list of models cannot be read: " +
		"HTTP 401 Unauthorized: bad key *********"
	if got := fmt.Sprint(c.ChooseModel(t.Context())); got != want {
		t.Error(got)
	}
}
