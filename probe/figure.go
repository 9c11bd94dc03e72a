package probe

import (
	"encoding/json"
	"math"
)

// A Figure is a number, or the reason why there is none. The zero value is unknown.
type Figure struct {
	Value     float64
	Known     bool
	Reason    string // why it is unknown
	Estimated bool
	Caveat    string

	Source    string // of a token count: server, native or estimate
	Tokenizer string // of the estimate
}

// Known makes a figure that has a value.
func Known(value float64) Figure { return Figure{Value: value, Known: true} }

// Unknown makes a figure that has none.
func Unknown(reason string) Figure { return Figure{Reason: reason} }

// mapValue changes the value of a known figure, and keeps all else.
func (f Figure) mapValue(value func(float64) float64) Figure {
	if f.Known {
		f.Value = value(f.Value)
	}
	return f
}

// withCaveat puts a caveat ahead of any that a known figure has, so add the most serious one last.
func (f Figure) withCaveat(caveat string) Figure {
	switch {
	case !f.Known || caveat == "":
	case f.Caveat == "":
		f.Caveat = caveat
	default:
		f.Caveat = caveat + "; " + f.Caveat
	}
	return f
}

type figureJSON struct {
	Value     *float64 `json:"value"`
	Reason    string   `json:"reason,omitempty"`
	Estimated bool     `json:"estimated,omitempty"`
	Caveat    string   `json:"caveat,omitempty"`
	Source    string   `json:"source,omitempty"`
	Tokenizer string   `json:"tokenizer,omitempty"`
}

// MarshalJSON writes an unknown value as null.
func (f Figure) MarshalJSON() ([]byte, error) {
	value := nullUnless(f.Known, f.Value)
	return json.Marshal(figureJSON{value, f.Reason, f.Estimated, f.Caveat, f.Source, f.Tokenizer})
}

// UnmarshalJSON is the inverse of MarshalJSON.
func (f *Figure) UnmarshalJSON(data []byte) error {
	var in figureJSON
	err := json.Unmarshal(data, &in)
	*f = Figure{Reason: in.Reason, Estimated: in.Estimated, Caveat: in.Caveat}
	f.Source, f.Tokenizer = in.Source, in.Tokenizer
	if in.Value != nil {
		f.Value, f.Known = *in.Value, true
	}
	return err
}

// nullUnless returns a number for JSON, which is null if it is not known.
func nullUnless(known bool, value float64) *float64 {
	if !known {
		return nil
	}
	return new(withoutFloatNoise(value))
}

// withoutFloatNoise rounds away the error of binary fractions, which is far below any clock's resolution.
func withoutFloatNoise(value float64) float64 {
	if math.Abs(value) < 1e6 { // A larger number has no digits that small.
		return math.Round(value*1e9) / 1e9
	}
	return value
}
