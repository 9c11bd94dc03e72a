//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBareTokbeatTakesTheRequestFlags(t *testing.T) {
	url := fakeServer(t).URL
	for off, wantsFile := range map[string]bool{"": true, "1": false} {
		state := t.TempDir()
		variables := "TOKBEAT_API_KEY=hunter2 TOKBEAT_NO_HISTORY=" + off + " XDG_STATE_HOME=" + state
		p, keyboard := onTerminal(t, variables+" tokbeat -H 'X-Side: left' --max-tokens 77 --url "+url)
		p.awaits("with authorization, x-side").awaits("77")
		_, _ = keyboard.WriteString("Hello\r")
		p.awaits("keyed").awaits("[DONE]")
		_, _ = keyboard.WriteString("q")
		p.exits(0)
		kept, err := os.ReadFile(filepath.Join(state, "tokbeat", "history.jsonl"))
		if (err == nil) != wantsFile || strings.Contains(string(kept), `"Hello"`) != wantsFile {
			t.Errorf("the history is %q: %v", kept, err)
		}
		if strings.Contains(p.printed()+string(kept), "hunter2") {
			t.Error("the key is on the screen or in the history")
		}
	}
}
