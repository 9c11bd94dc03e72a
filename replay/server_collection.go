package replay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tokbeat/probe"
)

// A CollectionServer answers each request to a model with the next of a collection's streams, in the order of their
// starts, and begins again after the last. It lists the recorded models as their APIs do.
// If there is only one stream, that answers every other request too.
type CollectionServer struct {
	// Answered gets lines for a person on what each request gets, and why that may not fit it.
	// It may be called for several requests at once, and the reply waits for it. It does nothing until it is replaced.
	Answered func(lines []string)

	streams []servedStream
	models  []string
	turns   atomic.Int64 // how many times a stream has been taken
}

// A servedStream is what is kept of a stream until its turn comes.
type servedStream struct {
	name string
	read func() (probe.Trace, error)
	kind replyKind
	err  error // why it cannot be served
}

// NewCollectionServer loads a collection, and fails if none of its streams can be served.
// tell gets lines for a person: what was left out, and the remarks of a stream that is served alone.
func NewCollectionServer(
	ctx context.Context, streams *probe.Collection, tell func(lines []string),
) (*CollectionServer, error) {
	var mu sync.Mutex
	byID := map[int]servedStream{}
	err := streams.Load(ctx, func(entry *probe.Entry, r *probe.Report) {
		stream := servedStream{entry.Name, entry.Trace, replyKindOf(r), (&Server{Trace: r.Trace}).Check()}
		mu.Lock()
		defer mu.Unlock()
		byID[entry.ID] = stream
	})
	if err != nil {
		return nil, err
	}

	s, report := &CollectionServer{Answered: func([]string) {}}, streams.Report()
	var leftOut []string
	for _, file := range report.Unreadable {
		leftOut = append(leftOut, fmt.Sprintf("%s is left out: %s", file.Name, file.Reason))
	}
	for _, row := range report.Rows {
		stream, wasRead := byID[row.Entry.ID]
		switch {
		case !wasRead:
			leftOut = append(leftOut, row.Entry.Name+" is left out: it can no longer be read")
		case stream.err != nil && len(report.Rows) == 1:
			return nil, fmt.Errorf("%s: %w", stream.name, stream.err)
		case stream.err != nil:
			leftOut = append(leftOut, fmt.Sprintf("%s is left out: %v", stream.name, stream.err))
		default:
			s.streams = append(s.streams, stream)
			if row.Model != "" && !slices.Contains(s.models, row.Model) {
				s.models = append(s.models, row.Model)
			}
		}
	}
	if tell(leftOut); len(s.streams) == 0 {
		return nil, fmt.Errorf("%s holds no stream that can be served", streams.Name)
	} else if len(s.streams) == 1 {
		return s, s.keepOnlyStream(tell)
	}
	return s, nil
}

// keepOnlyStream holds a single stream in memory, since every request will want it, and tells of its remarks.
func (s *CollectionServer) keepOnlyStream(tell func(lines []string)) error {
	only := &s.streams[0]
	only.read = sync.OnceValues(only.read)
	trace, err := only.read()
	if err != nil {
		return err
	}
	stream := probe.Inspect(trace)
	if err := stream.Err(); err != nil {
		return fmt.Errorf("%s: %w", only.name, err)
	}
	tell(stream.Report().Remarks)
	return nil
}

// Len is the number of streams that are served.
func (s *CollectionServer) Len() int { return len(s.streams) }

// ServeHTTP plays the next stream from the moment that the request came, if the request is for one.
func (s *CollectionServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, asked := time.Now(), r.Method+" "+r.URL.EscapedPath()
	switch model := modelAskedFor(r, s.models); {
	case answerPreflight(w, r):
		s.Answered([]string{asked})
	case asksForModels(r):
		s.Answered([]string{asked + " → the list of models"})
		writeJSON(w, http.StatusOK, modelListFor(r.URL.Path, s.models))
	case model != "":
		s.Answered([]string{asked + " → that model"})
		writeJSON(w, http.StatusOK, modelListFor(r.URL.Path, []string{model}).Data[0])
	case len(s.streams) > 1 && !asksModel(r):
		s.Answered([]string{asked + " → 404, since it is no call to a model"})
		writeError(w, http.StatusNotFound, errNoModelCall)
	default:
		request := readModelRequest(r)
		trace, lines, err := s.takeNext(asked, request)
		if s.Answered(lines); err != nil {
			writeError(w, http.StatusInternalServerError, err)
			return
		}
		(&Server{Trace: trace}).play(w, r, began)
	}
}

var (
	errNoModelCall = errors.New("tokbeat serve has recorded streams only; POST to a model's endpoint to get the next")
	errAllGone     = errors.New("tokbeat serve can no longer read any of its recordings")
)

// takeNext returns the next stream that can still be read, and the lines that tell of it.
func (s *CollectionServer) takeNext(asked string, request modelRequest) (_ probe.Trace, lines []string, _ error) {
	count := int64(len(s.streams))
	for range count {
		turn := s.turns.Add(1) - 1
		stream := s.streams[turn%count]
		if count > 1 && turn > 0 && turn%count == 0 {
			lines = append(lines, fmt.Sprintf("all %d streams have been served; starting again from the first", count))
		}
		trace, err := stream.read()
		if err != nil {
			lines = append(lines, fmt.Sprintf("%s is skipped: %v", stream.name, err))
			continue
		}
		if count > 1 {
			asked += fmt.Sprintf(" → %s (%d of %d)", stream.name, turn%count+1, count)
		}
		return trace, slices.Concat(lines, []string{asked}, stream.kind.mismatches(request, stream.name)), nil
	}
	return probe.Trace{}, append(lines, asked+" → 500, since no recording can be read"), errAllGone
}
