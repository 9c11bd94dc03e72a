package replay_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tokbeat/replay"
)

func writing(text string, result error) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.WriteString(to, text)
		return errors.Join(err, result)
	}
}

func checkContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q, want %q (%v)", path, got, want, err)
	}
}

func checkFileNames(t *testing.T, want string) {
	t.Helper()
	if names, _ := filepath.Glob("*"); strings.Join(names, " ") != want {
		t.Errorf("the folder holds %q, want %s", names, want)
	}
}

func TestAFailedWriteLeavesTheFileAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("target", []byte("old"), 0o600), os.Symlink("target", "link")); err != nil {
		t.Fatal(err)
	}
	to := replay.Destination{Path: "link"}
	if err := to.WriteFile(writing("new", nil)); err == nil || !strings.Contains(err.Error(), "link exists") {
		t.Errorf("without Overwrite: %v", err)
	}
	to.Overwrite = true
	diskFull := errors.New("the disk is full")
	err := to.WriteFile(writing("ne", diskFull))
	if _, isWriteError := errors.AsType[replay.WriteError](err); !isWriteError || !errors.Is(err, diskFull) {
		t.Errorf("a write that failed gave %v", err)
	}
	checkContent(t, "target", "old")
	checkFileNames(t, "link target")

	if err := to.WriteFile(writing("new", nil)); err != nil {
		t.Error(err)
	}
	checkContent(t, "target", "new")
}

func checkNote(t *testing.T, path, want string) {
	t.Helper()
	if traces, err := replay.Open(path, replay.Options{}); err != nil || traces[0].Header.Note != want {
		t.Errorf("%s is not the stream %q: %v", path, want, err)
	}
}

func TestSaveAsNewNeverOverwrites(t *testing.T) {
	t.Chdir(t.TempDir())
	wanted := []string{"saved.jsonl", "saved-2.jsonl", "saved-3.jsonl"}
	for _, want := range wanted {
		got, err := replay.Destination{Path: "saved.jsonl"}.SaveAsNew(notedTrace(want))
		if got != want || err != nil {
			t.Errorf("saved as %s, want %s (%v)", got, want, err)
		}
	}
	for _, path := range wanted {
		checkNote(t, path, path)
	}
}

func TestASeriesNumbersItsFilesAndLeavesNoEmptyOne(t *testing.T) {
	t.Chdir(t.TempDir())
	record := func(path string, notes ...string) {
		series, err := replay.Destination{Path: path, Overwrite: true}.OpenSeries(func(err error) { t.Error(err) })
		if err != nil {
			t.Fatal(err)
		}
		for _, note := range notes {
			notedTrace(note).Play(series.Next())
		}
		series.Close()
	}
	record("unused.jsonl")
	record("ask.jsonl", "first", "second")
	checkFileNames(t, "ask-2.jsonl ask.jsonl")
	checkNote(t, "ask.jsonl", "first")
	checkNote(t, "ask-2.jsonl", "second")
}

func TestLaterStreamsOfASeriesTakeFreeNames(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("ask-2.jsonl", []byte("older"), 0o600); err != nil {
		t.Fatal(err)
	}
	series, _ := replay.Destination{Path: "ask.jsonl", Overwrite: true}.OpenSeries(func(err error) { t.Error(err) })
	notedTrace("first").Play(series.Next())
	notedTrace("second").Play(series.Next())
	if paths := strings.Join(series.Close(), " "); paths != "ask.jsonl ask-3.jsonl" {
		t.Errorf("recorded in %s", paths)
	}
	checkContent(t, "ask-2.jsonl", "older")
	checkNote(t, "ask-3.jsonl", "second")
}

func TestAFileThatAppearsDuringAWriteIsNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	err := replay.Destination{Path: "out"}.WriteFile(func(io.Writer) error {
		return os.WriteFile("out", []byte("another's"), 0o600)
	})
	if !errors.Is(err, os.ErrExist) {
		t.Errorf("got %v", err)
	}
	checkContent(t, "out", "another's")
	checkFileNames(t, "out")
}
