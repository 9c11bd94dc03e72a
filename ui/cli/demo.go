package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tokbeat/fixtures"
	"tokbeat/replay"
)

func (s *session) demoCommand() *cobra.Command {
	var play playFlags
	var overrides replay.Overrides
	var list bool
	command := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Replay a built-in stream; needs no key and no network",
		Example: `  tokbeat demo
  tokbeat demo --tour
  tokbeat demo --list
  tokbeat demo worked-example --view rates`,
		Args:      argumentCount(0, 1, "at most one name"),
		ValidArgs: fixtures.Names(),
		RunE: func(_ *cobra.Command, args []string) error {
			if list {
				return s.listDemos()
			}
			name := fixtures.Names()[0]
			if len(args) > 0 {
				name = args[0]
			}
			if _, err := fixtures.Named(name); err != nil {
				return err
			}
			return s.replay(allDemos(overrides), slices.Index(fixtures.Names(), name), play)
		},
	}
	command.Flags().BoolVar(&list, "list", false, "print the demos' names")
	play.register(command)
	registerLabels(command, &overrides.Note, &overrides.Tokenizer)
	return command
}

func (s *session) listDemos() error {
	var list strings.Builder
	for _, demo := range fixtures.Demos() {
		fmt.Fprintf(&list, "%-17s%s\n", demo.Name, demo.Caption)
	}
	return s.print(list.String())
}

// allDemos is what the screen is given for any one demo, so that the user can go on to the others.
func allDemos(overrides replay.Overrides) (inputs []replay.Input) {
	for _, demo := range fixtures.Demos() {
		inputs = append(inputs, demo.Input().With(overrides))
	}
	return inputs
}
