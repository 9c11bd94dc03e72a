package probe

import (
	"slices"
	"sync"
	"time"
)

// The limits on the finished live streams that a Collection keeps in memory.
const (
	maxFinishedStreams = 500
	maxFinishedBytes   = 16 << 20
	// bytesPerRead is roughly the memory that a read and its event take beside their data.
	bytesPerRead = 200
)

// A Collection is several streams: those of a file or a folder, of tap, of a load run, or those sent from the screen.
//
// A stored stream is read only when it is wanted. A live stream is held in memory, and so only the latest 500 that
// have finished are kept, or as many as fit in 16 MiB.
//
// The zero value is ready to use. The methods are safe for concurrent use.
type Collection struct {
	Name    string // such as a file's name
	Caption string // one line about the streams, or ""

	mu            sync.Mutex
	lastID        int
	entries       []*Entry        // in the order in which they were added
	finished      []finishedEntry // the live ones among them that have finished, the earliest first
	finishedBytes int
}

type finishedEntry struct {
	entry *Entry
	bytes int
}

// An Entry is one stream of a Collection. Its fields do not change once it has been added.
type Entry struct {
	ID      int       // from 1, given by the collection
	Name    string    // such as a file's name, or "call"; the ID tells apart entries of one name
	Path    string    // of the request's URL, where that is known before the stream begins
	Started time.Time // when the request was sent; zero if that is not known without reading the stream
	Stream  *Stream   // nil if the stream is stored; Open works for both kinds
	InRun   RunPosition

	state *entryState
}

// A RunPosition says where a stream stands in a load run. It is zero for any other stream.
type RunPosition struct {
	Step   int           // from 0
	Warmup bool          // the stream is outside the run's figures
	Lane   int           // from 0; the streams of one lane follow one another
	Start  time.Duration // from the start of the run
}

// AddLive adds an entry whose Stream is being fed, or will be. Call Finish when that is over.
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
	entry.ID = c.lastID
	c.entries = append(c.entries, entry)
	return entry
}

// Finish keeps the summary of a live entry's final report, and drops the entries that finished earliest
// while the collection is past its limits. An entry that has been dropped still works for whoever holds it.
func (c *Collection) Finish(entry *Entry, report *Report) {
	entry.state.summary.Store(new(summaryOf(report)))
	bytes := len(report.Trace.Header.Request.Body)
	for _, read := range report.Trace.Reads {
		bytes += len(read.Data) + bytesPerRead
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = append(c.finished, finishedEntry{entry, bytes})
	c.finishedBytes += bytes
	for len(c.finished) > maxFinishedStreams || c.finishedBytes > maxFinishedBytes && len(c.finished) > 1 {
		earliest := c.finished[0]
		c.finished = slices.Delete(c.finished, 0, 1)
		c.finishedBytes -= earliest.bytes
		c.entries = slices.DeleteFunc(c.entries, func(e *Entry) bool { return e == earliest.entry })
	}
}

// Entries returns the entries in the order in which they were added. A nil Collection has none.
func (c *Collection) Entries() []*Entry {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.entries)
}
