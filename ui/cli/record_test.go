//go:build unix

package cli

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tokbeat/probe"
	"tokbeat/probe/tap"
)

func TestTapsThatShareAFolderAndASecondKeepEveryCall(t *testing.T) {
	for _, force := range []bool{false, true} {
		flags := recordFlags{path: t.TempDir(), force: force}
		var taps []*callFiles
		var calls []*probe.Entry
		for i := range 3 {
			folder, _ := flags.destination().OpenFolder(func(err error) { t.Error(err) })
			taps = append(taps, &callFiles{folder: folder, path: flags.path})
			calls = append(calls, &probe.Entry{ID: 1, Started: time.Date(2026, 1, 5, 14, 0, 0, i*1e6, time.UTC)})
			trace := probe.Trace{Header: probe.Header{Started: calls[i].Started}, End: &probe.End{Cause: probe.EOF}}
			trace.Play(taps[i].record((*tap.Call)(calls[i])))
		}
		for i, files := range taps {
			if trace, err := files.reload(calls[i]); err != nil || !trace.Header.Started.Equal(calls[i].Started) {
				t.Errorf("force %v, tap %d: %v, %v", force, i, trace.Header.Started, err)
			}
		}
	}
}

// A limit of zero on the size of files fails each write, as a full disk would.
func TestEveryCommandFailsIfItsRecordingDoes(t *testing.T) {
	url := fakeServer(t).URL
	for _, command := range []string{
		"tokbeat ask Hi --record r --url " + url,
		"printf '" + word + "data: [DONE]\n\n' | tokbeat pipe --record r",
		"tokbeat load --requests 2 --record r --url " + url,
		"tokbeat compare --prompt Hi --record r " + url + " " + url,
		"tokbeat tap --record r --url " + url + " -- sh -c '" + oneCall + "'",
	} {
		startProcess(t, t.TempDir(), "sh", "-c", "ulimit -f 0; "+command).exits(exitFailed).awaits("file too large")
	}
}

func TestALostRecordingComesBeforeTheInterruptThatEndsATap(t *testing.T) {
	address, folder := freeAddress(t), filepath.Join(t.TempDir(), "calls")
	p := startWithoutTerminal(t, "tap", "--url", fakeServer(t).URL, "--listen", address, "--record", folder)
	p.awaits("until ctrl+c")
	if err := os.Remove(folder); err != nil {
		t.Fatal(err)
	}
	tokbeat("ask", "Hi", "--url", address).expect(t, 0)
	p.awaits("a stream is not recorded").signal(os.Interrupt).exits(exitFailed)
}

func TestMetricsAreGuardedAsTapIs(t *testing.T) {
	for _, command := range [][]string{{"tap", "--listen", "0"}, {"load", "--prompt", "hang", "--same-prompts"}} {
		address := freeAddress(t)
		flags := []string{"--url", fakeServer(t).URL, "--prometheus", address, "--allow-host", "mine.example.com"}
		p := startWithoutTerminal(t, append(command, flags...)...).awaits("metrics at")
		for host, want := range map[string]int{"other.example.com": 403, "mine.example.com": 200, "localhost": 200} {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address+"/metrics", nil)
			request.Host = host
			request.Header.Set("User-Agent", "Mozilla/5.0")
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			if _ = response.Body.Close(); response.StatusCode != want {
				t.Errorf("%s under %s: HTTP %d", command[0], host, response.StatusCode)
			}
		}
		p.signal(os.Interrupt).exits(exitInterrupted)
	}
}
