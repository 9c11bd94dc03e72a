package probe

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strconv"
	"sync"
)

// An Unreadable is a file, or a stream in one, that a collection had to leave out.
type Unreadable struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
	// IsStray says that it is no stream's file at all, and only lay among them.
	IsStray bool `json:"-"`
}

// A StrayFileError is for the function of AddFile to return for such a file, as for notes or a picture.
type StrayFileError struct{ Err error }

func (e StrayFileError) Error() string { return e.Err.Error() }

// A file holds a number of streams that is known only once it has been read.
type file struct {
	name string
	read func() ([]Trace, error)
}

// A fileQueue is the files of a collection. The collection's lock guards unread and unreadable.
type fileQueue struct {
	loading    sync.Mutex // held by Load, so that a file is read once
	unread     []*file    // in the order in which they were added, with any that is being read
	unreadable []Unreadable

	// Files of several streams are kept once reopened, so that their streams can be opened in any order.
	reopening sync.Mutex
	reopened  []reopenedFile // the earliest first
}

// maxReopenedBytes limits the reopened files that are kept beside the latest.
const maxReopenedBytes = 64 << 20

type reopenedFile struct {
	file   *file
	traces []Trace
	bytes  int
}

// AddFile adds a file for Load to read. Its streams become entries in the order of the files, with the file's name, and
// with "#1", "#2" and so on after it if there are several. The function read is called again when one is wanted.
func (c *Collection) AddFile(name string, read func() ([]Trace, error)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.files.unread = append(c.files.unread, &file{name, read})
}

// Load reads and summarises, on all cores, the files and the stored entries that have no summary yet.
// What cannot be read is kept for Unreadable. Load fails only if the context ends, and can then be called again.
//
// If visit is not nil, it gets the report of every stream that can be read, even one that had a summary.
// It is called from several goroutines at once, in no order.
func (c *Collection) Load(ctx context.Context, visit func(*Entry, *Report)) error {
	c.files.loading.Lock()
	defer c.files.loading.Unlock()
	jobs := make(chan func())
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for job := range jobs {
				job()
			}
		})
	}

	for _, entry := range c.Entries() {
		if ctx.Err() == nil && (visit != nil || entry.Stream == nil && entry.FinalSummary() == nil) {
			jobs <- func() { entry.load(entry.Open, visit) }
		}
	}
	c.mu.Lock()
	files := slices.Clone(c.files.unread)
	c.mu.Unlock()
	previous := make(chan struct{})
	close(previous)
	for _, f := range files {
		if ctx.Err() != nil {
			break
		}
		turn, added := previous, make(chan struct{})
		jobs <- func() { c.loadFile(ctx, f, turn, added, visit) }
		previous = added
	}
	close(jobs)
	workers.Wait() // The context may yet end while the last files are read, which leaves their streams unread.
	return ctx.Err()
}

// loadFile adds a file's entries only after those of the file before, so that IDs do not depend on who is quicker.
func (c *Collection) loadFile(
	ctx context.Context, f *file, turn <-chan struct{}, added chan<- struct{}, visit func(*Entry, *Report),
) {
	traces, err := f.read()
	<-turn
	entries := c.addEntriesOf(f, len(traces), err)
	close(added)
	for i, entry := range entries {
		if ctx.Err() == nil {
			entry.load(func() (*Stream, error) { return Inspect(traces[i]), nil }, visit)
		}
	}
}

func (c *Collection) addEntriesOf(f *file, streams int, err error) (entries []*Entry) {
	for i := 0; i < streams && err == nil; i++ {
		entry := Entry{Name: f.name}
		if streams > 1 {
			entry.Name += "#" + strconv.Itoa(i+1)
		}
		entries = append(entries, c.AddStored(entry, func() (Trace, error) { return c.files.reopen(f, i, streams) }))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.files.unread = c.files.unread[1:]; err != nil {
		_, isStray := errors.AsType[StrayFileError](err)
		c.files.unreadable = append(c.files.unreadable, Unreadable{f.name, err.Error(), isStray})
	}
	return entries
}

var errFileChanged = errors.New("the file has lost this stream since it was first read")

func (q *fileQueue) reopen(f *file, index, streams int) (Trace, error) {
	read := f.read
	if streams > 1 {
		read = func() ([]Trace, error) { return q.readOrRecall(f) }
	}
	traces, err := read()
	if err != nil {
		return Trace{}, err
	} else if index >= len(traces) {
		return Trace{}, errFileChanged
	}
	return traces[index], nil
}

func (q *fileQueue) readOrRecall(f *file) ([]Trace, error) {
	q.reopening.Lock()
	defer q.reopening.Unlock()
	if i := slices.IndexFunc(q.reopened, func(kept reopenedFile) bool { return kept.file == f }); i >= 0 {
		return q.reopened[i].traces, nil
	}
	traces, err := f.read()
	if err != nil {
		return nil, err
	}
	first := len(q.reopened)
	for bytes := 0; first > 0 && bytes+q.reopened[first-1].bytes <= maxReopenedBytes; first-- {
		bytes += q.reopened[first-1].bytes
	}
	latest := reopenedFile{file: f, traces: traces}
	for _, trace := range traces {
		latest.bytes += trace.sizeInMemory()
	}
	q.reopened = append(slices.Delete(q.reopened, 0, first), latest)
	return traces, nil
}

// load keeps a stored stream's summary, or why it cannot be read. A live one gets its summary from Finish.
func (e *Entry) load(open func() (*Stream, error), visit func(*Entry, *Report)) {
	stream, err := open()
	if err != nil {
		e.state.failure.Store(&err)
		return
	}
	report := stream.Report()
	if e.Stream == nil && e.FinalSummary() == nil {
		e.state.summary.Store(summaryOf(e, report))
	}
	if visit != nil {
		visit(e, report)
	}
}

// Unreadable lists what Load could not read. It is never nil, so that the JSON has a list.
func (c *Collection) Unreadable() []Unreadable {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := append([]Unreadable{}, c.files.unreadable...)
	for _, entry := range c.entries {
		if failure := entry.state.failure.Load(); failure != nil && entry.FinalSummary() == nil {
			list = append(list, Unreadable{Name: entry.Name, Reason: (*failure).Error()})
		}
	}
	return list
}
