//go:build unix

package history

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func locateWith(variables map[string]string) *File {
	return Locate(func(name string) string { return variables[name] })
}

func newFile(t *testing.T) *File {
	return locateWith(map[string]string{"XDG_STATE_HOME": t.TempDir()})
}

func prompt(text string) Entry { return Entry{Kind: Prompt, Text: text} }

func add(t *testing.T, f *File, entries ...Entry) {
	t.Helper()
	if err := f.Add(entries...); err != nil {
		t.Fatal(err)
	}
}

func TestWhereTheFileIs(t *testing.T) {
	for _, c := range []struct{ state, home, off, want string }{
		{"/state", "/home/me", "", "/state/tokbeat/history.jsonl"},
		{"", "/home/me", "", "/home/me/.local/state/tokbeat/history.jsonl"},
		{"relative", "/home/me", "", "/home/me/.local/state/tokbeat/history.jsonl"},
		{"", "", "", ""},
		{"/state", "/home/me", "1", ""},
	} {
		f := locateWith(map[string]string{"XDG_STATE_HOME": c.state, "HOME": c.home, OffVariable: c.off})
		if (f == nil) != (c.want == "") || f != nil && f.path != c.want {
			t.Errorf("%+v: %+v", c, f)
		}
	}
	var off *File
	if add(t, off, prompt("Hi")); off.Entries() != nil {
		t.Error("a history that is off has entries")
	}
}

func TestTheLatestComeFirstAndTheFileIsBounded(t *testing.T) {
	f, host := newFile(t), Entry{Kind: Endpoint, Text: "host", Provider: "vllm"}
	add(t, f, host)
	for i := range 35 {
		add(t, f, prompt(strconv.Itoa(i)))
	}
	add(t, f, prompt("20"), prompt(""), prompt(strings.Repeat("x", maxEntryBytes+1)))
	got := f.Entries()
	if len(got) != 31 || got[0].Text != "20" || got[1].Text != "34" || got[29].Text != "5" || got[30] != host {
		t.Errorf("%v", got)
	}
}

func TestTheFileIsPrivate(t *testing.T) {
	f := newFile(t)
	for range 2 {
		add(t, f, prompt("Hi"))
		for path, want := range map[string]os.FileMode{f.path: 0o600, filepath.Dir(f.path): 0o700} {
			if info, _ := os.Stat(path); info.Mode().Perm() != want {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			_ = os.Chmod(path, 0o755)
		}
	}
	if names, _ := os.ReadDir(filepath.Dir(f.path)); len(names) != 1 {
		t.Errorf("the folder holds %v", names)
	}
}

func TestADamagedFileIsKeptAndItsGoodLinesAreUsed(t *testing.T) {
	const damaged = "\ufeff" + `{"kind":"prompt","text":"a"}` + "\r\n\x00\xff\n" + `{"kind":"prompt","text":"b"}` +
		"\n" + `{"kind":"prompt","te`
	f := newFile(t)
	add(t, f)
	for _, aside := range []string{".damaged-1", ".damaged-2"} {
		_ = os.WriteFile(f.path, []byte(damaged), 0o600)
		if got := f.Entries(); !slices.Equal(got, []Entry{prompt("a"), prompt("b")}) {
			t.Errorf("before adding: %v", got)
		}
		add(t, f, prompt("c"))
		if got := f.Entries(); !slices.Equal(got, []Entry{prompt("c"), prompt("a"), prompt("b")}) {
			t.Errorf("after adding: %v", got)
		}
		if kept, _ := os.ReadFile(f.path + aside); string(kept) != damaged {
			t.Errorf("%s holds %q", aside, kept)
		}
	}
}

func TestAFolderThatCannotBeMade(t *testing.T) {
	f := newFile(t)
	_ = os.WriteFile(filepath.Dir(f.path), nil, 0o600)
	if err := f.Add(prompt("Hi")); err == nil || !strings.Contains(err.Error(), OffVariable) || f.Entries() != nil {
		t.Errorf("%v", err)
	}
}
