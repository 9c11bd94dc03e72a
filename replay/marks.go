package replay

import (
	"encoding/json"
	"errors"
	"fmt"

	"tokbeat/probe"
	"tokbeat/probe/units"
	"tokbeat/replay/internal/capture"
)

// markField is one of the marks in a recording's first line.
type markField struct {
	At   *float64 `json:"t_ms"`
	Note string   `json:"note,omitempty"`
}

var errMarksShape = errors.New(`marks must be a list like [{"t_ms":800,"note":"deploy began"}]`)

// encodeMarks returns nil if there are none. It refuses marks with which the recording would not open.
func encodeMarks(marks []probe.Mark) (json.RawMessage, error) {
	if len(marks) == 0 {
		return nil, nil
	}
	fields := make([]markField, len(marks))
	for i, mark := range marks {
		fields[i] = markField{new(units.Ms(mark.At)), mark.Note}
	}
	if err := checkMarks(fields); err != nil {
		return nil, err
	}
	return json.Marshal(fields)
}

// decodeMarks fails on a mark that it cannot read, because skipping one would lose what a person wrote.
func decodeMarks(list json.RawMessage) (marks []probe.Mark, err error) {
	var fields []markField
	if list != nil && json.Unmarshal(list, &fields) != nil {
		return nil, errMarksShape
	}
	if err := checkMarks(fields); err != nil {
		return nil, err
	}
	for _, field := range fields {
		marks = append(marks, probe.Mark{At: units.FromMs(*field.At), Note: field.Note})
	}
	return marks, nil
}

func checkMarks(marks []markField) error {
	if len(marks) > probe.MaxMarks {
		return fmt.Errorf("there are %d marks, more than the limit of %d", len(marks), probe.MaxMarks)
	}
	for i, mark := range marks {
		switch {
		case mark.At == nil:
			return fmt.Errorf("mark %d has no t_ms: %w", i+1, errMarksShape)
		case *mark.At < 0:
			return fmt.Errorf("the t_ms of mark %d is %g; it counts milliseconds from the request", i+1, *mark.At)
		case *mark.At > maxTimeMs:
			return fmt.Errorf("the t_ms of mark %d is %g, which is %s", i+1, *mark.At, capture.OverLimit)
		}
	}
	return nil
}
