package screen

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tokbeat/fixtures"
	"tokbeat/probe/units"
	"tokbeat/ui/internal/format"
)

// streamExtensions are those of the files that are listed before anything is typed.
var streamExtensions = []string{".jsonl", ".sse", ".ndjson", ".pcap", ".pcapng", ".har", ".trace", ".log"}

const folderMark = string(filepath.Separator)

// expandHome does for a leading ~ what a shell would.
func expandHome(path string) string {
	rest, isInHome := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if home, err := os.UserHomeDir(); isInHome && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

// pathChoices lists the paths that begin with a text. Files come first, the newest at the top, and then folders, whose
// names end in folderMark.
func pathChoices(typed string) (choices []choice) {
	folder, prefix := filepath.Split(typed)
	files := matchingFiles(cmp.Or(expandHome(folder), "."), prefix, typed == "")
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var folders []choice
	for _, file := range files {
		if file.IsDir() {
			folders = append(folders, choice{name: folder + file.Name() + folderMark, about: "folder"})
		} else {
			about := units.Bytes(int(file.Size())) + ", " + file.ModTime().Format("2 Jan 2006 15:04")
			choices = append(choices, choice{name: folder + file.Name(), about: about})
		}
	}
	slices.SortFunc(folders, func(a, b choice) int { return cmp.Compare(a.name, b.name) })
	return append(choices, folders...)
}

// fileChoices lists the paths that begin with a text, and then the demos that do.
func fileChoices(typed string) []choice {
	choices := pathChoices(typed)
	for _, demo := range fixtures.Demos() {
		if strings.HasPrefix(demo.Name, typed) {
			choices = append(choices, choice{name: demo.Name, about: demo.Caption})
		}
	}
	return choices
}

// matchingFiles leaves out hidden names unless the prefix asks for them, and whatever is no file or folder.
func matchingFiles(folder, prefix string, onlyStreams bool) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(folder) // A folder that is half typed or cannot be read has nothing to offer.
	for _, entry := range entries {
		name := entry.Name()
		isHidden := prefix == "" && strings.HasPrefix(name, ".")
		isStream := slices.Contains(streamExtensions, strings.ToLower(filepath.Ext(name)))
		if !strings.HasPrefix(name, prefix) || isHidden || onlyStreams && !isStream {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			files = append(files, info)
		}
	}
	return files
}

// commonStart is what the names of all the choices begin with.
func commonStart(choices []choice) (start string) {
	for i, c := range choices {
		if i == 0 {
			start = c.name
		}
		start = start[:format.SharedPrefix(start, c.name)]
	}
	return strings.ToValidUTF8(start, "") // Two names may part in the middle of a character.
}
