package wire

import (
	"slices"

	"github.com/tidwall/gjson"
)

const (
	// After this many different values a field is the text for good, so that a long stream is not searched to its end.
	settlingValues = 64
	// The search ends after this many events that had no text by its latest choice.
	maxEventsWithoutText = 1000
	// Each change of choice has the stream read again, so there may be only so many.
	maxChoices    = 16
	maxCandidates = 256
)

// TextFields say where a stream of no known dialect has its text. The zero value says that it is not read in this way.
type TextFields struct{ Answer, Reasoning TextField }

// A TextField is the place of one channel's text. Its Path is "" if the stream has none.
type TextField struct {
	Place
	Cumulative bool // each value is all the text so far
}

// Path is the answer's path or, if there is only reasoning, that of the reasoning.
func (f TextFields) Path() string {
	if f.Answer.Path != "" {
		return f.Answer.Path
	}
	return f.Reasoning.Path
}

// A fieldSearch chooses the TextFields of a stream from its events so far. It outlasts the Decoder that began it,
// since the events before each new choice must be read again.
type fieldSearch struct {
	named   string   // the path that the user gave, which leaves only Cumulative to be found
	dialect *Dialect // the only one that can end the search, or nil for any

	chosen            TextFields
	answer, reasoning *candidate
	candidates        map[Place]*candidate

	events, eventsWithoutText, choices int
	dialectHasText                     bool // so no field is ever chosen
}

// isSettled reports whether the choice stands, unless a known dialect should yet bring text.
func (s *fieldSearch) isSettled() bool {
	hasEnough := s.answer != nil && s.answer.changes >= settlingValues
	gaveUp := s.eventsWithoutText >= maxEventsWithoutText && (s.named == "" || s.answer != nil)
	return s.dialectHasText || hasEnough || gaveUp || s.choices >= maxChoices
}

// observe takes the event with a number, counted from 1, unless it has had that one before.
func (s *fieldSearch) observe(number int, name string, event gjson.Result) {
	if number <= s.events || s.dialectHasText {
		return
	}
	s.events = number
	dialect := s.dialect
	if dialect == nil {
		dialect = detect(name, event)
	}
	if dialect != nil && s.yieldsTo(dialect, name, event) {
		s.dialectHasText, s.chosen = true, TextFields{}
		return
	}
	if s.isSettled() || dialect != nil && s.named == "" || isError(event) {
		return
	}
	if !s.tally(name, event) {
		s.eventsWithoutText++
	}
	if s.answer == nil && event.Get(invocationMetrics).IsObject() {
		s.answer = s.loneText()
	}
	if chosen := (TextFields{s.answer.field(), s.reasoning.field()}); chosen != s.chosen {
		s.chosen = chosen
		s.choices++
	}
}

// yieldsTo reports whether a dialect finds text in an event. Apps send events of their own, such as a search's results,
// before they pass the model's on. They also close their own stream with the model's whole reply, which does not count.
func (s *fieldSearch) yieldsTo(dialect *Dialect, name string, event gjson.Result) bool {
	var trial Decoder
	var m Decoded
	dialect.decode(&trial, name, event, &m)
	return m.HasText() && (s.answer == nil || !trial.Facts.Whole)
}

// tally adds an event's strings to their candidates, and reports whether one of them is now chosen.
func (s *fieldSearch) tally(name string, event gjson.Result) (hadText bool) {
	var found []placedString
	if s.named == "" {
		found = slices.DeleteFunc(stringsOf(name, event), func(s placedString) bool { return s.isLogged() })
	} else if text, ok := textAt(event, s.named); ok {
		found = []placedString{{Place: Place{Path: s.named}, value: text}}
	}
	for _, text := range found {
		c := s.candidateAt(text.Place)
		if c == nil || text.value == "" || text.value == DoneSentinel {
			continue
		}
		c.add(text.value)
		leader := &s.answer
		if c.isReasoning && s.named == "" {
			leader = &s.reasoning
		}
		if s.named != "" || c.mayBeText() && (*leader == nil || c.outranks(*leader)) {
			*leader = c
		}
		hadText = hadText || *leader == c
	}
	return hadText
}

// candidateAt returns nil if there is no room for another.
func (s *fieldSearch) candidateAt(place Place) *candidate {
	if s.candidates[place] == nil && len(s.candidates) < maxCandidates {
		s.candidates[place] = newCandidate(place)
	}
	return s.candidates[place]
}
