package probe

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"sync"
)

// The limits on what a Collection keeps of the live streams that have finished.
const (
	maxFinishedStreams = 500
	defaultMemoryLimit = 16 << 20
	maxSummaries       = 10_000
	// bytesPerRead is roughly the memory that a read and its event take beside their data.
	bytesPerRead = 200
)

// A Collection is several streams: those of a file or a folder, of tap, of a load run, or those sent from the screen.
//
// A stored stream is read only when it is wanted. A live stream is held in memory, and so only the latest 500 that
// have finished are kept, or as many as fit in MemoryLimit. Of the latest 10,000, the summary stays.
//
// The zero value is ready to use. Set the fields before adding anything. The methods are safe for concurrent use.
type Collection struct {
	Name    string // such as a file's name
	Caption string // one line about the streams, or ""

	// MemoryLimit is the most bytes of finished live streams to keep. It is 16 MiB if 0.
	MemoryLimit int
	// Reload, if set, reads a live stream that has left memory from wherever it was recorded.
	Reload func(*Entry) (Trace, error)

	mu            sync.Mutex
	lastID        int
	entries       []*Entry        // the stored ones and the live ones in memory, in the order in which they were added
	finished      []finishedEntry // the live ones among them that have finished, the earliest first
	finishedBytes int
	summaryOnly   []*Entry // the live ones that have left memory, the earliest first
	dropped       int      // how many live ones have not even a summary left

	files fileQueue
}

type finishedEntry struct {
	entry *Entry
	bytes int
}

// AddLive adds an entry whose Stream is being fed, or will be, and puts its ID after its name, as in "call 4".
// Call Finish when the feeding is over.
func (c *Collection) AddLive(entry Entry) *Entry {
	entry.state = &entryState{}
	return c.add(&entry)
}

// AddStored adds an entry for a stream that is stored, such as in a file.
// The function read is called each time that the stream is wanted.
func (c *Collection) AddStored(entry Entry, read func() (Trace, error)) *Entry {
	entry.Stream, entry.state = nil, &entryState{read: read}
	return c.add(&entry)
}

func (c *Collection) add(entry *Entry) *Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	if entry.ID = c.lastID; entry.Stream != nil {
		entry.Name += " " + strconv.Itoa(entry.ID)
	}
	c.entries = append(c.entries, entry)
	return entry
}

// Finish keeps the summary of a live entry's final report, and lets the streams that finished earliest leave memory
// while the collection is past its limits. An entry still works for whoever holds it.
func (c *Collection) Finish(entry *Entry, report *Report) {
	entry.state.summary.Store(summaryOf(entry, report))
	bytes := report.Trace.sizeInMemory()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = append(c.finished, finishedEntry{entry, bytes})
	c.finishedBytes += bytes
	limit := cmp.Or(c.MemoryLimit, defaultMemoryLimit)
	for len(c.finished) > maxFinishedStreams || c.finishedBytes > limit && len(c.finished) > 1 {
		earliest := c.finished[0]
		c.finished = slices.Delete(c.finished, 0, 1)
		c.finishedBytes -= earliest.bytes
		c.entries = slices.DeleteFunc(c.entries, func(e *Entry) bool { return e == earliest.entry })
		c.summaryOnly = append(c.summaryOnly, c.withoutStream(*earliest.entry))
	}
	for len(c.summaryOnly)+len(c.finished) > maxSummaries {
		c.summaryOnly[0] = nil // Otherwise the slice's array would keep it.
		c.summaryOnly, c.dropped = c.summaryOnly[1:], c.dropped+1
	}
}

func (t Trace) sizeInMemory() int {
	bytes := len(t.Header.Request.Body)
	for _, read := range t.Reads {
		bytes += len(read.Data) + bytesPerRead
	}
	return bytes
}

var errLeftMemory = errors.New("only this stream's summary is still in memory; with --record, every stream opens")

// withoutStream returns a stored entry with the ID and the summary of a live one that has finished.
func (c *Collection) withoutStream(entry Entry) *Entry {
	summary := entry.FinalSummary()
	entry.Stream, entry.state = nil, &entryState{read: func() (Trace, error) {
		if c.Reload == nil {
			return Trace{}, errLeftMemory
		}
		return c.Reload(&entry)
	}}
	entry.state.summary.Store(summary)
	return &entry
}

// Entries returns the entries in the order in which they were added. A nil Collection has none.
func (c *Collection) Entries() []*Entry {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	entries := slices.Concat(c.summaryOnly, c.entries)
	c.mu.Unlock()
	slices.SortFunc(entries, func(a, b *Entry) int { return a.ID - b.ID })
	return entries
}

// Added counts every entry that has been added, and so says cheaply whether there are new ones.
func (c *Collection) Added() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastID
}

// InMemory returns the live entries that still have their Stream, in the order in which they were added.
func (c *Collection) InMemory() []*Entry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.entries), func(e *Entry) bool { return e.Stream == nil })
}
