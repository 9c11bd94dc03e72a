package screen

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"tokbeat/probe"
	"tokbeat/ui/internal/format"
)

// A streamSearch finds the streams that have a text, in any case. A summary holds no prompt and no reply, so the
// streams are opened again, in the background and on all cores. A nil streamSearch matches every stream.
type streamSearch struct {
	query   string // in lower case
	ctx     context.Context
	cancel  context.CancelFunc
	running atomic.Bool

	mu       sync.Mutex
	results  map[int]searchResult // by ID
	searched int                  // how many times a result has changed
	pending  int                  // streams that have no result yet
}

type searchResult struct {
	isFound    bool
	isFinal    bool // the stream had ended
	unreadable bool
}

// replace ends the search, and returns one for another text, or nil for none.
func (s *streamSearch) replace(ctx context.Context, text string) *streamSearch {
	next := &streamSearch{query: strings.ToLower(text), results: map[int]searchResult{}}
	if s != nil {
		s.cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		for id, result := range s.results { // What lacks a text also lacks any that contains it.
			if result.isFinal && !result.isFound && strings.Contains(next.query, s.query) {
				next.results[id] = result
			}
		}
	}
	if text == "" {
		return nil
	}
	next.ctx, next.cancel = context.WithCancel(ctx)
	return next
}

// hasMoreThan reports whether there are results that catchUp had not counted, or more are on their way.
func (s *streamSearch) hasMoreThan(searched int) bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running.Load() || s.searched != searched
}

// catchUp starts on the rows that have no final result, unless it is still busy. It returns a number that changes
// whenever a result does.
func (s *streamSearch) catchUp(rows []probe.Row) int {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running.Load() {
		return s.searched
	}
	var wanted []*probe.Entry
	for _, row := range rows {
		if result, hasResult := s.results[row.Entry.ID]; !result.isFinal {
			if wanted = append(wanted, row.Entry); !hasResult {
				s.pending++
			}
		}
	}
	if len(wanted) > 0 {
		slices.SortFunc(wanted, func(a, b *probe.Entry) int { return a.ID - b.ID }) // This is the order of the files.
		s.running.Store(true)
		go s.searchAll(wanted)
	}
	return s.searched
}

func (s *streamSearch) searchAll(entries []*probe.Entry) {
	defer s.running.Store(false)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(entries)) && s.ctx.Err() == nil; i = taken.Add(1) - 1 {
				s.keep(entries[i].ID, s.searchOne(entries[i]))
			}
		})
	}
	workers.Wait()
}

func (s *streamSearch) keep(id int, result searchResult) {
	s.mu.Lock()
	defer s.mu.Unlock()
	earlier, hadResult := s.results[id]
	if !hadResult {
		s.pending--
	}
	if !hadResult || earlier != result {
		s.results[id], s.searched = result, s.searched+1
	}
}

func (s *streamSearch) searchOne(entry *probe.Entry) searchResult {
	stream, err := entry.Open()
	if err != nil {
		return searchResult{isFinal: true, unreadable: true}
	}
	r := stream.Report()
	texts := []string{r.Answer, r.Reasoning, r.Request.Note}
	for _, call := range r.ToolCalls {
		texts = append(texts, call.Arguments)
	}
	for _, id := range format.IDFacts(r) {
		texts = append(texts, id.Value)
	}
	isFound := slices.ContainsFunc(texts, s.isIn) || s.isInStrings(gjson.Parse(r.Trace.Header.Request.Body))
	return searchResult{isFound: isFound, isFinal: isFound || r.Ending.Kind != probe.Streaming}
}

func (s *streamSearch) isIn(text string) bool {
	return strings.Contains(strings.ToLower(text), s.query)
}

// isInStrings looks in the strings of some JSON, without their escapes, and not in the names of its fields.
func (s *streamSearch) isInStrings(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return s.isIn(value.Str)
	}
	for _, inner := range value.ForEach {
		if s.isInStrings(inner) {
			return true
		}
	}
	return false
}

// matches reports whether the text is in a row's summary, or has been found in its stream so far.
func (s *streamSearch) matches(row probe.Row) bool {
	if s == nil {
		return true
	}
	texts := append(format.FindingIDs(row), row.Entry.Name, row.Model, row.EndsIn(), row.Verdict.Text)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.results[row.Entry.ID].isFound || slices.ContainsFunc(texts, s.isIn)
}

func (s *streamSearch) remaining() int {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending
}

// describe says how many streams have not been searched, or is "" if all have.
func (s *streamSearch) describe() string {
	if n := s.remaining(); n > 0 {
		return fmt.Sprintf("%d to search", n)
	} else if s == nil {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	unreadable := 0
	for _, result := range s.results {
		if result.unreadable {
			unreadable++
		}
	}
	if unreadable == 0 {
		return ""
	}
	return fmt.Sprintf("%d could not be opened to search", unreadable)
}
