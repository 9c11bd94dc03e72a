//go:build unix

package replay

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// folderOf writes files, by their paths with forward slashes, into a new folder that becomes the working one.
func folderOf(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		_ = os.MkdirAll(filepath.Dir(path), privateFolder)
		if err := os.WriteFile(path, []byte(content), privateFile); err != nil {
			t.Fatal(err)
		}
	}
}

// loaded returns the names of an input's streams, and then each unreadable file's name and reason.
func loaded(t *testing.T, input Input) (names []string) {
	t.Helper()
	if err := input.Streams.Load(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	for _, entry := range input.Streams.Entries() {
		names = append(names, entry.Name)
	}
	for _, file := range input.Streams.Unreadable() {
		names = append(names, file.Name+": "+file.Reason)
	}
	return names
}

func mustOpen(t *testing.T, paths ...string) Input {
	t.Helper()
	input, err := OpenInputs(paths, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return input
}

func checkNames(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const (
	twoReplies   = anthropicStart + anthropicDelta + anthropicStop + anthropicStart + anthropicDelta + anthropicStop
	runFileOfOne = `{"tokbeat_run":1}`
)

func TestAFolderIsWalkedInTheOrderOfItsNumbers(t *testing.T) {
	folderOf(t, map[string]string{
		"in/call10": epochLog, "in/call2": gzipOf(epochLog), "in/call03.log": twoReplies, "in/call0": utf16(epochLog),
		"in/a/packets": pcapOf(exchangeSegments()), "in/.hidden": epochLog, "in/.git/x": epochLog, "in/Thumbs.db": "",
		"in/load/run.json": runFileOfOne, "in/load/000001-step1.jsonl": epochLog, "in/run.json": epochLog,
	})
	input := mustOpen(t, "in/")
	if !input.IsCollection || input.Streams.Name != "in" || len(input.Streams.Entries()) > 0 {
		t.Errorf("before it is read, the input is %+v", input)
	}
	checkNames(t, loaded(t, input),
		"a/packets", "call0", "call2", "call03.log#1", "call03.log#2", "call10", "load/000001-step1.jsonl", "run.json")
}

func TestWhatCannotBeReadIsNamedOnceAndStopsNothing(t *testing.T) {
	folderOf(t, map[string]string{
		"in/good": epochLog, "in/empty": "", "in/notes": "See the logs.", "in/bad": "{\"tokbeat\":1}\n{\"status\":7}\n",
		"in/logo": "\x89PNG\r\n\x1a\n" + epochLog, "in/old.tgz": gzipOf("a.log\x00\x00\n" + epochLog),
	})
	_ = syscall.Mkfifo("in/pipe", privateFile)
	_ = os.Symlink("nowhere", "in/broken")
	_ = os.Symlink(".", "in/loop")
	_ = os.Symlink("good", "in/latest")
	checkNames(t, loaded(t, mustOpen(t, "in", "in/missing", "./in/good", "in/missing")),
		"good",
		"bad: line 2: 7 is no HTTP status",
		"broken: it is a link that leads nowhere",
		"empty: the file is empty",
		"logo: it is a binary file of a kind that holds no stream",
		"loop: it is a link to a folder, which is followed only if it is named",
		"notes: no stream found in it",
		"old.tgz: it is a binary file of a kind that holds no stream",
		"pipe: it is a pipe, a socket or a device, and not a file",
		"missing: no such file or directory")
}

func TestNamesStartBelowTheFolderThatHoldsEveryPath(t *testing.T) {
	folderOf(t, map[string]string{"x/day1/a": epochLog, "x/day10/a": epochLog, "x/day1/b": twoReplies})
	checkNames(t, loaded(t, mustOpen(t, "x/day10", "x/day1/a")), "day10/a", "day1/a")
	checkNames(t, loaded(t, mustOpen(t, "x/day1/b", "x/day1/a")), "b#1", "b#2", "a")
	one := mustOpen(t, "x/day1/b")
	if checkNames(t, loaded(t, one), "b#1", "b#2"); one.IsCollection || !one.AsCollection().IsCollection {
		t.Error("one file is a collection only when it is asked to be")
	}
}

func TestAFolderWithNoFilesOrTooManyIsRefused(t *testing.T) {
	folderOf(t, map[string]string{"none/.keep": "", "many/a": "", "many/b": ""})
	_, err := OpenInputs([]string{"none"}, Options{})
	if err == nil || err.Error() != "none: there are no files to read" {
		t.Error(err)
	}
	if _, err := listFiles([]string{"many"}, 3); err != nil {
		t.Error(err)
	}
	const want = "many: there are more than the limit of 2 files and folders; name fewer"
	if _, err := listFiles([]string{"many"}, 2); err == nil || err.Error() != want {
		t.Error(err)
	}
}

func TestALoadRunStaysOneUntilItIsTakenAsACollection(t *testing.T) {
	folderOf(t, map[string]string{
		"r/run.json": runFileOfOne, "r/000001-step1.jsonl": epochLog, "r/000002-step1.jsonl": "damaged\n",
	})
	run := mustOpen(t, "r")
	plain := run.AsCollection()
	if run.Run == nil || run.IsCollection || plain.Run != nil || !plain.IsCollection {
		t.Fatalf("got %+v, and then %+v", run, plain)
	}
	checkNames(t, loaded(t, plain)[2:], "000002-step1.jsonl: no stream found in it")
}

func TestOverridesReadNothingAndPickCountsThroughTheFiles(t *testing.T) {
	folderOf(t, map[string]string{"in/a": "", "in/b": twoReplies})
	input := mustOpen(t, "in").With(Overrides{Note: "noted"}).With(Overrides{Tokenizer: "r50k_base"})
	_ = os.WriteFile("in/a", []byte(epochLog), privateFile)
	picked, err := input.Pick(3)
	if err != nil || picked.IsCollection || picked.Streams.Name != "b#2" {
		t.Fatalf("got %+v, %v", picked, err)
	}
	trace, err := picked.Streams.Entries()[0].Trace()
	if h := trace.Header; err != nil || h.Note != "noted" || h.Tokenizer != "r50k_base" {
		t.Errorf("the header is %+v, %v", h, err)
	}
}
