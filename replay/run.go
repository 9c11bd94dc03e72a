package replay

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tokbeat/probe"
	"tokbeat/probe/load"
)

// RunFile describes a load run, in the folder of its recordings.
const RunFile = "run.json"

// runFormat is the version of RunFile's content. The recordings beside it carry their own version.
const runFormat = 1

type runJSON struct {
	Format int `json:"tokbeat_run"`
	load.Record
}

var requestName = regexp.MustCompile(`^(\d+)-step(\d+)(-warmup)?\.jsonl$`)

// RequestFile names one request's recording in a run's folder. step counts from 0.
func RequestFile(step, number int, warmup bool) string {
	name := fmt.Sprintf("%06d-step%d", number, step+1)
	if warmup {
		name += "-warmup"
	}
	return name + ".jsonl"
}

// EncodeRun returns the content of RunFile.
func EncodeRun(record load.Record) []byte {
	content, _ := json.MarshalIndent(runJSON{runFormat, record}, "", "  ") // plain data always encodes
	return append(content, '\n')
}

// OpenRun reads a load run's folder. Errors start with name.
//
// Deprecated: Use OpenInput.
func OpenRun(folder fs.FS, name string) (load.Record, error) {
	record, err := readRun(folder, name)
	for _, request := range record.Streams.Entries() {
		recorded := load.Recorded{Step: request.InRun.Step, Warmup: request.InRun.Warmup, Open: request.Trace}
		record.Requests = append(record.Requests, recorded)
	}
	return record, err
}

// holdsRun tells a load run's folder from one in which some other file happens to be called RunFile.
// A run's requests show it even if its RunFile is damaged.
func holdsRun(folder string) bool {
	path := filepath.Join(folder, RunFile)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		if start, _ := bufio.NewReader(file).Peek(sniffedBytes); bytes.Contains(start, []byte(`"tokbeat_run"`)) {
			return true
		}
	}
	files, _ := os.ReadDir(folder)
	return slices.ContainsFunc(files, func(file fs.DirEntry) bool { return IsRequestFile(file.Name()) })
}

// readRun reads a load run's RunFile, and lists its requests without reading them. Errors start with name.
func readRun(folder fs.FS, name string) (load.Record, error) {
	record, err := readRunFile(folder, name)
	if err != nil {
		return record, err
	}
	files, err := fs.ReadDir(folder, ".")
	slices.SortStableFunc(files, func(a, b fs.DirEntry) int { return requestNumber(a) - requestNumber(b) })
	sent, found := 0, 0
	if plan := record.Plan; record.Stop == "" && plan.Seconds == 0 {
		sent = plan.Warmup + len(plan.Steps)*plan.Requests
	}
	record.Streams = &probe.Collection{}
	for _, file := range files {
		match := requestName.FindStringSubmatch(file.Name())
		if match == nil {
			continue
		}
		sent, found = max(sent, requestNumber(file)), found+1
		step, _ := strconv.Atoi(match[2]) // the pattern allows only digits
		position := probe.RunPosition{Step: max(step-1, 0), Warmup: match[3] != ""}
		record.Streams.AddStored(probe.Entry{Name: file.Name(), InRun: position}, func() (probe.Trace, error) {
			return readRequest(folder, file.Name(), name+"/"+file.Name())
		})
	}
	record.Missing = max(0, sent-found)
	return record, err
}

func readRunFile(folder fs.FS, name string) (load.Record, error) {
	var run runJSON
	content, err := fs.ReadFile(folder, RunFile)
	if errors.Is(err, fs.ErrNotExist) {
		const noRun = "%s is a folder with no %s, so it is no load run: name a file in it"
		return run.Record, fmt.Errorf(noRun, name, RunFile)
	} else if err == nil {
		err = json.Unmarshal(content, &run)
	}
	if run.Format > runFormat {
		const tooNew = "this is a run of format %d, and this tokbeat reads up to format %d: update tokbeat"
		err = fmt.Errorf(tooNew, run.Format, runFormat)
	}
	if err != nil {
		return run.Record, fmt.Errorf("%s/%s: %w", name, RunFile, err)
	}
	return run.Record, nil
}

func requestNumber(file fs.DirEntry) (number int) {
	_, _ = fmt.Sscanf(file.Name(), "%d-", &number) // other files sort first, and are skipped
	return number
}

func readRequest(folder fs.FS, path, name string) (probe.Trace, error) {
	file, err := folder.Open(path)
	if err != nil {
		return probe.Trace{}, err
	}
	defer file.Close()
	traces, err := Read(file, name, Options{})
	// A full disk, or a kill while the request was waiting, leaves a recording without a whole first line.
	if err != nil && stopsInFirstLine(folder, path) {
		return probe.Trace{End: &probe.End{Cause: probe.EOF, Detail: probe.CutRecording}}, nil
	} else if err != nil {
		return probe.Trace{}, err
	}
	return traces[0], nil
}

func stopsInFirstLine(folder fs.FS, path string) bool {
	const opening = `{"tokbeat"`
	content, err := fs.ReadFile(folder, path)
	start := string(content[:min(len(content), len(opening))])
	return err == nil && !slices.Contains(content, '\n') && strings.HasPrefix(opening, start)
}

// IsRequestFile reports whether a name is one that RequestFile gives.
func IsRequestFile(name string) bool { return requestName.MatchString(name) }
