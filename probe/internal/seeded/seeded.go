// Package seeded runs property tests from a fixed seed, so that a run can be repeated.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check is rapid.Check with seed 1, unless -rapid.seed names another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1") // Set fails only for text that is not a number
	}
	rapid.Check(t, property)
}
