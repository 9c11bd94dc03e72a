// Package early keeps bubbletea from asking the terminal for its background
// colour before main runs, which takes five seconds on one that never answers.
// It imports only os, so that it is initialised before bubbletea is.
package early

import "os"

var term, hadTerm = os.LookupEnv("TERM")

func init() { _ = os.Setenv("TERM", "dumb") }

// Restore puts TERM back. It must run before anything is styled.
func Restore() {
	if hadTerm {
		_ = os.Setenv("TERM", term)
	} else {
		_ = os.Unsetenv("TERM")
	}
}
