package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// The files in testdata/format2 stay as they are for good, like those of format 1. Each has chunks at 800, 820 and
// 850 ms, so its decode rate is one token fewer than it has, in 50 ms.
func TestFormat2StillOpens(t *testing.T) {
	const figures = "[metrics.ttft_ms.value,gaps_ms.max,tokens.output.value,metrics.decode_tps.value," +
		"ending.kind,answer]"
	for name, want := range map[string]string{
		"messages": `[800,30,3,40,"complete","The tide turns"]`,
		"events":   `[800,30,4,60,"complete","The tide turns"]`,
		"redacted": `[800,30,4,60,"complete","xxxxxxxxxxxxxx"]`,
		"times":    `[800,30,null,null,"unknown",""]`,
	} {
		path := "testdata/format2/" + name
		now := gjson.Parse(tokbeat("replay", path+".jsonl", "--json").expect(t, 0).stdout)
		if got := now.Get(figures).Raw; got != want {
			t.Errorf("%s: %s", name, got)
		}
		checkKept(t, path, gjson.Parse(readFile(t, path+".report.json")), now)
	}
}

func TestFormat2IsExportedAsFormat2(t *testing.T) {
	for _, name := range []string{"messages", "events", "times"} {
		original, copied := "testdata/format2/"+name+".jsonl", filepath.Join(t.TempDir(), name+".jsonl")
		tokbeat("export", original, "-o", copied).expect(t, 0)
		if file := readFile(t, copied); !strings.HasPrefix(file, `{"tokbeat":2,`) {
			t.Errorf("%s: %s", name, file)
		}
		if got := tokbeat("replay", copied, "--json").stdout; got != tokbeat("replay", original, "--json").stdout {
			t.Errorf("the copy of %s gives another report: %s", name, got)
		}
	}
}

func TestServeRefusesDecodedEvents(t *testing.T) {
	tokbeat("serve", "testdata/format2/times.jsonl", "--listen", "127.0.0.1:0").
		expect(t, exitUsage, "times.jsonl: the stream has only decoded events")
}
