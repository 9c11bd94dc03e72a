package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// registerPlayback adds --speed and --paused. A speed of 0 is as fast as can be.
func registerPlayback(command *cobra.Command, speed *float64, paused *bool) {
	*speed = 1
	command.Flags().Var(&parsedFlag{"factor", "1", func(text string) (err error) {
		if *speed = 0; text != "max" {
			*speed, err = parsePositive(strings.TrimSuffix(text, "x"))
		}
		return err
	}}, "speed", "of playback, such as 0.25, or max; it changes no figure")
	command.Flags().BoolVar(paused, "paused", false, "start paused")
}
