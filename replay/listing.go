package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tokbeat/probe"
	"tokbeat/replay/internal/capture"
)

// maxListed stops a mistaken path, such as a home folder, from being walked for minutes. It counts folders too.
const maxListed = 100_000

// systemFiles are what Windows and macOS leave in folders and archives without hiding them by a dot.
var systemFiles = []string{"Thumbs.db", "desktop.ini", "__MACOSX"}

var (
	errNotRegular = errors.New("it is a pipe, a socket or a device, and not a file")
	errBrokenLink = errors.New("it is a link that leads nowhere")
	errFolderLink = errors.New("it is a link to a folder, which is followed only if it is named")
)

// A listedFile is a file to read or, if it has an error, a path that is known to be unreadable.
type listedFile struct {
	path string // absolute
	name string
	err  error
}

// HasCaptureExtension reports whether a name ends as those of recordings and captures do, and that of no host.
func HasCaptureExtension(name string) bool {
	extensions := []string{
		".jsonl", ".json", ".ndjson", ".sse", ".pcap", ".pcapng", ".har", ".trace", ".log", ".csv", ".yaml", ".yml",
	}
	return slices.Contains(extensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")))
}

// markStray tells notes and pictures, which were read and hold no stream, from what may be a damaged recording.
func (f listedFile) markStray(err error) error {
	if (errors.Is(err, capture.ErrNoStream) || errors.Is(err, errBinary)) && !HasCaptureExtension(f.name) {
		return probe.StrayFileError{Err: err}
	}
	return err
}

// A listing collects the files under some paths without opening them.
type listing struct {
	base  string // the folder that holds all the paths
	limit int
	files []listedFile
	seen  map[string]bool // by absolute path without links
}

// listFiles returns the files under the paths, in the order of the paths, and within a folder in that of their names.
func listFiles(paths []string, limit int) ([]listedFile, error) {
	l := listing{limit: limit, seen: map[string]bool{}}
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		folder := absolute
		if !isFolder(path) {
			folder = filepath.Dir(absolute)
		}
		if i == 0 {
			l.base = folder
		}
		l.widenBaseTo(folder)
		if l.addResolved(absolute, true); len(l.seen) > limit {
			const tooMany = "%s: there are more than the limit of %d files and folders; name fewer"
			return nil, fmt.Errorf(tooMany, path, limit)
		}
	}
	for i, file := range l.files {
		name, err := filepath.Rel(l.base, file.path)
		if err != nil { // On Windows, two drives have no folder in common.
			name = file.path
		}
		l.files[i].name = filepath.ToSlash(name)
	}
	return l.files, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *listing) widenBaseTo(folder string) {
	for l.base != filepath.Dir(l.base) {
		if below, err := filepath.Rel(l.base, folder); err == nil && filepath.IsLocal(below) {
			return
		}
		l.base = filepath.Dir(l.base)
	}
}

// addResolved adds a path that may be a link, or missing. Only a path that the user named is followed to a folder,
// since a link inside one may lead back to it or far out of it.
func (l *listing) addResolved(path string, isNamed bool) {
	switch info, err := os.Stat(path); {
	case err != nil:
		if _, linkErr := os.Lstat(path); linkErr == nil && errors.Is(err, fs.ErrNotExist) {
			err = errBrokenLink
		}
		l.addUnreadable(path, err)
	case info.IsDir() && !isNamed:
		l.addUnreadable(path, errFolderLink)
	default:
		target, _ := filepath.EvalSymlinks(path) // It fails for a pipe under /dev/fd, which then stands for itself.
		l.add(path, cmp.Or(target, path), info.Mode())
	}
}

func (l *listing) addUnreadable(path string, err error) {
	if !l.seen[path] {
		l.seen[path], l.files = true, append(l.files, listedFile{path: path, err: err})
	}
}

// add takes a path, and the same path without links as its target.
func (l *listing) add(path, target string, mode fs.FileMode) {
	if l.seen[target] {
		return
	}
	switch l.seen[target] = true; {
	case mode.IsDir():
		l.addFolder(path, target)
	case !mode.IsRegular():
		l.files = append(l.files, listedFile{path: path, err: errNotRegular})
	case filepath.Base(path) != RunFile || !holdsRun(filepath.Dir(path)):
		l.files = append(l.files, listedFile{path: path})
	}
}

func (l *listing) addFolder(path, target string) {
	children, err := os.ReadDir(path)
	if err != nil {
		l.files = append(l.files, listedFile{path: path, err: err})
	}
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return compareNames(a.Name(), b.Name()) })
	for _, child := range children {
		switch name := child.Name(); {
		case len(l.seen) > l.limit:
			return
		case strings.HasPrefix(name, "."), slices.Contains(systemFiles, name):
		case child.Type() == fs.ModeSymlink:
			l.addResolved(filepath.Join(path, name), false)
		default:
			l.add(filepath.Join(path, name), filepath.Join(target, name), child.Type())
		}
	}
}

// compareNames orders names with the numbers in them taken by value, so that 2 comes before 10.
func compareNames(a, b string) int {
	for a != "" && b != "" {
		x, y := leadingDigits(a), leadingDigits(b)
		if x != "" && y != "" {
			a, b = a[len(x):], b[len(y):]
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		} else {
			x, y, a, b = a[:1], b[:1], a[1:], b[1:]
		}
		if order := cmp.Or(len(x)-len(y), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func leadingDigits(text string) string {
	end := 0
	for end < len(text) && text[end] >= '0' && text[end] <= '9' {
		end++
	}
	return text[:end]
}
