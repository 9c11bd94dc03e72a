// Package history keeps the endpoints, models and prompts that were sent from the start screen, in a private file.
// The file is only ever a source of offers: nothing in it is sent until the user has picked it.
package history

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tokbeat/probe/textfile"
	"tokbeat/replay"
)

// The kinds of entry.
const (
	Endpoint = "endpoint"
	Model    = "model"
	Prompt   = "prompt"
)

// OffVariable stops the file from being read or written, if it is set to anything.
const OffVariable = "TOKBEAT_NO_HISTORY"

const (
	maxOfAKind    = 30
	maxEntryBytes = 8 << 10
	maxFileBytes  = 8 << 20 // more than the entries can take, even if JSON escapes every byte of them

	privateFile, privateFolder = 0o600, 0o700
)

// An Entry is one line of the file.
type Entry struct {
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Provider string `json:"provider,omitempty"` // the preset that an endpoint was used with
	Origin   string `json:"origin,omitempty"`   // the server that has a model
}

// A File holds entries, the latest first. A nil File holds none, and keeps none.
type File struct {
	path string
	mu   sync.Mutex // replies may end at the same time
}

// Locate returns the file in the user's state folder, without touching it.
// It returns nil if the history is switched off, or if there is no such folder.
func Locate(getenv func(string) string) *File {
	state := getenv("XDG_STATE_HOME")
	switch {
	case filepath.IsAbs(state): // The XDG specification says to ignore a relative path.
	case runtime.GOOS == "windows":
		state = getenv("LocalAppData")
	default:
		state = filepath.Join(getenv("HOME"), ".local", "state")
	}
	if getenv(OffVariable) != "" || !filepath.IsAbs(state) {
		return nil
	}
	return &File{path: filepath.Join(state, "tokbeat", "history.jsonl")}
}

// Entries returns as many entries as can be read.
func (f *File) Entries() []Entry {
	if f == nil {
		return nil
	}
	entries, _ := f.read() // Add deals with a damaged file, and until then its good lines will do.
	return bounded(entries)
}

// read also reports whether the entries are all that the file holds.
func (f *File) read() (entries []Entry, isWhole bool) {
	if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() { // Opening a pipe would never return.
		return nil, errors.Is(err, fs.ErrNotExist)
	}
	file, err := os.Open(f.path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	text, err := textfile.Read(file, maxFileBytes)
	isWhole = err == nil
	for _, line := range textfile.Lines(text) {
		var entry Entry
		isEntry := json.Unmarshal([]byte(line), &entry) == nil && entry.Text != ""
		if isEntry && slices.Contains([]string{Endpoint, Model, Prompt}, entry.Kind) {
			entries = append(entries, entry)
		} else if strings.TrimSpace(line) != "" {
			isWhole = false
		}
	}
	return entries, isWhole
}

// bounded leaves out the entries that are empty, too long or repeated, and the oldest of a kind that has too many.
func bounded(entries []Entry) (kept []Entry) {
	counts := map[string]int{}
	for _, e := range entries {
		fits := e.Text != "" && len(e.Text)+len(e.Provider)+len(e.Origin) <= maxEntryBytes
		if fits && counts[e.Kind] < maxOfAKind && !slices.Contains(kept, e) {
			kept = append(kept, e)
			counts[e.Kind]++
		}
	}
	return kept
}

// Add puts entries before the others. It reads the file again first, since another tokbeat may have added to it.
func (f *File) Add(added ...Entry) error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.add(added); err != nil {
		return fmt.Errorf("the history was not saved (%s=1 switches it off): %w", OffVariable, err)
	}
	return nil
}

func (f *File) add(added []Entry) error {
	folder := filepath.Dir(f.path)
	if err := os.MkdirAll(folder, privateFolder); err != nil {
		return err
	}
	// Either may have been made by hand with a wider mode. Some file systems have no modes, and the file may be new.
	_, _ = os.Chmod(folder, privateFolder), os.Chmod(f.path, privateFile)
	entries, isWhole := f.read()
	if !isWhole {
		if err := f.setAside(); err != nil {
			return err
		}
	}
	return replay.Destination{Path: f.path, Overwrite: true}.WriteFile(func(to io.Writer) (err error) {
		for _, entry := range bounded(slices.Concat(added, entries)) {
			err = errors.Join(err, json.NewEncoder(to).Encode(entry))
		}
		return err
	})
}

// setAside gives a damaged file a name of its own, so that what could not be read is not written over.
func (f *File) setAside() error {
	for number := 1; ; number++ {
		aside := fmt.Sprintf("%s.damaged-%d", f.path, number)
		if _, err := os.Lstat(aside); err != nil {
			return os.Rename(f.path, aside)
		}
	}
}
