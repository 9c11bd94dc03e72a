package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tokbeat/probe"
)

// A Batch saves a recording of each stream of a collection in one folder. The recordings stay hidden until Commit,
// so that a refusal or an interrupt changes nothing, and no file is replaced while it has still to be read.
type Batch struct {
	to         Destination
	drafts     string // a hidden folder inside the destination
	madeFolder bool

	mu    sync.Mutex
	names map[int]string // of the entries, by their IDs
	err   error
}

// OpenBatch makes the folder if need be. Call Close when done.
func (d Destination) OpenBatch() (*Batch, error) {
	b := &Batch{to: d, madeFolder: !isFolder(d.Path), names: map[int]string{}}
	err := os.MkdirAll(d.Path, privateFolder)
	if err == nil {
		b.drafts, err = os.MkdirTemp(d.Path, ".tokbeat-*")
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be a folder of recordings: %w", d.Path, withoutPath(err))
	}
	return b, nil
}

func (b *Batch) draft(id int) string { return filepath.Join(b.drafts, strconv.Itoa(id)) }

// Add keeps what write produces as an entry's recording. It is safe for concurrent use. Commit reports any failure.
func (b *Batch) Add(entry *probe.Entry, write func(io.Writer) error) {
	file, err := os.OpenFile(b.draft(entry.ID), os.O_WRONLY|os.O_CREATE|os.O_EXCL, privateFile)
	if err == nil {
		if err = write(file); err == nil && b.to.Overwrite {
			err = file.Sync() // It may replace the only other copy.
		}
		err = cmp.Or(err, file.Close())
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.names[entry.ID], b.err = entry.Name, cmp.Or(b.err, err)
}

// Commit gives each recording a name like its entry's. If one may not be overwritten, it writes none,
// and the error is an os.ErrExist.
// A link of that name is replaced and not followed, since it may lead out of the folder.
func (b *Batch) Commit() error {
	if b.err != nil {
		return WriteError{b.err}
	}
	ids, paths, taken := slices.Sorted(maps.Keys(b.names)), map[int]string{}, map[string]int{}
	for _, id := range ids {
		paths[id] = filepath.Join(b.to.Path, uniqueName(safeStem(b.names[id]), taken))
		switch existing, err := os.Lstat(paths[id]); {
		case errors.Is(err, os.ErrNotExist):
		case err != nil:
			return err
		case existing.IsDir():
			return fmt.Errorf("%s is a folder, where a recording would go; choose another folder", paths[id])
		case !b.to.Overwrite:
			return fmt.Errorf("%s: %w; choose another folder", paths[id], os.ErrExist)
		}
	}
	for _, id := range ids {
		if err := publish(b.draft(id), paths[id], b.to.Overwrite); err != nil {
			return WriteError{err}
		}
	}
	return nil
}

// Close removes whatever was not committed.
func (b *Batch) Close() {
	if _ = os.RemoveAll(b.drafts); b.madeFolder {
		_ = os.Remove(b.to.Path) // This succeeds only if the folder is empty.
	}
}

const recordingExtension = ".jsonl"

var (
	unsafeInName = regexp.MustCompile(`[^\pL\pM\pN._-]+`)
	// deviceName matches what Windows takes for a device, whatever extension follows.
	deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// safeStem turns an entry's name into the start of a file's name that is not hidden and has no folder in it.
func safeStem(name string) string {
	const maxBytes = 150
	stem := unsafeInName.ReplaceAllString(strings.TrimSuffix(name, recordingExtension), "-")
	stem = strings.ToValidUTF8(stem[max(0, len(stem)-maxBytes):], "") // The end of a path says the most.
	if stem = cmp.Or(strings.Trim(stem, ".-"), "stream"); deviceName.MatchString(stem) {
		return "stream-" + stem
	}
	return stem
}

// uniqueName numbers a stem that has been used. Case is ignored, as some file systems ignore it.
// The map counts how often each stem has been asked for.
func uniqueName(stem string, taken map[string]int) string {
	key := strings.ToLower(stem)
	if taken[key]++; taken[key] == 1 {
		return stem + recordingExtension
	}
	return uniqueName(stem+"-"+strconv.Itoa(taken[key]), taken)
}
