package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestAFolderIsServedInTheOrderOfItsStarts(t *testing.T) {
	folder, address := t.TempDir(), freeAddress(t)
	recording := func(second int, text string) string {
		return fmt.Sprintf(`{"tokbeat":1,"started":"2026-01-01T00:00:0%dZ","request":{"model":"m"}}
{"t_ms":1,"data":%q}
{"t_ms":2,"end":"eof"}`, second, chatEvent(text)+"data: [DONE]\n\n")
	}
	for name, content := range map[string]string{
		"a.jsonl": recording(2, "later"), "b.jsonl": recording(1, "earlier"), "notes.txt": "\x00",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	server := startProcess(t, "", "tokbeat", "serve", folder, "--listen", address)
	server.awaits("notes.txt").awaits("serving 2 streams")
	for _, want := range []string{"earlier", "later", "earlier"} {
		// With no --model, ask gets the list of models first.
		if r := reportOf(t, "ask", "Hi", "--url", address); r.Answer != want || r.Request.Model != "m" {
			t.Errorf("%q from %q, want %q", r.Answer, r.Request.Model, want)
		}
	}
	tokbeat("ask", "Hi", "--url", address, "--dialect", "anthropic")
	server.awaits("starting again").awaits("the request is for the anthropic API")
	server.signal(os.Interrupt).exits(exitInterrupted)
}
