package replay

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tokbeat/probe"
)

// saveBatch writes each name into the recording of an entry of that name.
func saveBatch(to Destination, names ...string) error {
	batch, err := to.OpenBatch()
	if err != nil {
		return err
	}
	defer batch.Close()
	for i, name := range names {
		batch.Add(&probe.Entry{ID: i + 1, Name: name}, func(w io.Writer) error {
			_, err := io.WriteString(w, name)
			return err
		})
	}
	return batch.Commit()
}

func namesIn(folder string) (names []string) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestABatchGivesSafeAndUniqueNames(t *testing.T) {
	folder := t.TempDir()
	cases := [][2]string{
		{"a.jsonl", "a"}, {"A", "A-2"}, {"a#2", "a-2-2"}, {"../../up", "up"}, {`day\app.log#2`, "day-app.log-2"},
		{"..", "stream"}, {"nul.txt", "stream-nul.txt"},
		{strings.Repeat("é", 200) + "z", strings.Repeat("é", 74) + "z"},
	}
	var names []string
	for _, c := range cases {
		names = append(names, c[0])
	}
	if err := saveBatch(Destination{Path: folder}, names...); err != nil || len(namesIn(folder)) != len(cases) {
		t.Fatalf("%v, and wrote %q", err, namesIn(folder))
	}
	for _, c := range cases {
		if content, err := os.ReadFile(filepath.Join(folder, c[1]+".jsonl")); string(content) != c[0] {
			t.Errorf("%s holds %q: %v", c[1], content, err)
		}
	}
}

func TestABatchNeitherOverwritesUnaskedNorFollowsALink(t *testing.T) {
	folder, outside := t.TempDir(), filepath.Join(t.TempDir(), "outside")
	if err := os.Symlink(outside, filepath.Join(folder, "b.jsonl")); err != nil {
		t.Skip(err)
	}
	if err := saveBatch(Destination{Path: folder}, "a", "b"); err == nil || len(namesIn(folder)) != 1 {
		t.Errorf("%v, and left %q", err, namesIn(folder))
	}
	err := saveBatch(Destination{Path: folder, Overwrite: true}, "a", "b")
	if err != nil || !slices.Equal(namesIn(folder), []string{"a.jsonl", "b.jsonl"}) {
		t.Errorf("%v, and left %q", err, namesIn(folder))
	}
	if _, err := os.Stat(outside); err == nil {
		t.Error("the link was followed")
	}
}

func TestABatchThatFailsLeavesNothing(t *testing.T) {
	parent := t.TempDir()
	batch, err := Destination{Path: filepath.Join(parent, "new")}.OpenBatch()
	if err != nil {
		t.Fatal(err)
	}
	batch.Add(&probe.Entry{ID: 1}, func(io.Writer) error { return io.ErrShortWrite })
	if _, isWriteError := errors.AsType[WriteError](batch.Commit()); !isWriteError {
		t.Error("the failure was not reported as one of writing")
	}
	if batch.Close(); namesIn(parent) != nil {
		t.Errorf("left %q", namesIn(parent))
	}
}
