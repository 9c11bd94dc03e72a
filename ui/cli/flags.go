package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// A parsedFlag is a flag whose text is parsed, and refused if need be, as it is read.
type parsedFlag struct {
	kind, text string
	parse      func(string) error
}

func (c *parsedFlag) Type() string   { return c.kind }
func (c *parsedFlag) String() string { return c.text }

func (c *parsedFlag) Set(text string) error {
	c.text = text
	return c.parse(text)
}

func complete(command *cobra.Command, flag string, choices []string) {
	completions := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc(flag, completions) // this fails only for a flag that does not exist
}

func oneOf(text string, choices []string) error {
	if !slices.Contains(choices, text) {
		return errors.New("choose from " + strings.Join(choices, ", "))
	}
	return nil
}

// choiceFlag takes one of a list, which its help and its completion show, or one of the unlisted values.
func choiceFlag(command *cobra.Command, into *string, name, usage string, choices []string, unlisted ...string) {
	command.Flags().Var(&parsedFlag{"name", *into, func(text string) error {
		if *into = text; slices.Contains(unlisted, text) {
			return nil
		}
		return oneOf(text, choices)
	}}, name, usage+": "+strings.Join(choices, ", "))
	complete(command, name, choices)
}

func parseCount(text string, least, most int) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("it must be a whole number from %d to %d", least, most)
	}
	return n, nil
}

// countFlag takes a whole number in a range. What into holds is its default.
func countFlag(command *cobra.Command, into *int, name, usage string, least, most int) {
	command.Flags().Var(&parsedFlag{"N", strconv.Itoa(*into), func(text string) (err error) {
		*into, err = parseCount(text, least, most)
		return err
	}}, name, usage)
}

func parsePositive(text string) (float64, error) {
	const least, most = 1e-3, 1e5
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(value) || value < least || value > most {
		return 0, fmt.Errorf("it must be a number from %g to %.0f", least, most)
	}
	return value, nil
}

// durationFlag takes a time with a unit. What into holds is its default.
func durationFlag(command *cobra.Command, into *time.Duration, name, usage string) {
	initial := ""
	if *into > 0 {
		initial = into.String()
	}
	command.Flags().Var(&parsedFlag{"time", initial, func(text string) (err error) {
		if *into, err = time.ParseDuration(text); err != nil || *into < 0 {
			return errors.New("it must be a time with a unit, such as 30s or 500ms")
		}
		return nil
	}}, name, usage)
}

// listFlag takes values with commas between them, and may be repeated. What into holds is its default.
func listFlag[T any](command *cobra.Command, into *[]T, name, usage string, parse func(string) (T, error)) {
	given := false
	command.Flags().Var(&parsedFlag{"list", "", func(text string) error {
		if !given {
			*into, given = nil, true
		}
		for part := range strings.SplitSeq(text, ",") {
			value, err := parse(strings.TrimSpace(part))
			if err != nil {
				return err
			}
			*into = append(*into, value)
		}
		return nil
	}}, name, usage)
}
