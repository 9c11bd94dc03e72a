package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/load"
	"tokbeat/probe/study"
	"tokbeat/ui/internal/report"
)

func (s *session) ttftCommand() *cobra.Command {
	var request requestFlags
	var output outputFlags
	request.MaxTokens = 16 // the least that every API accepts
	// The longest prompt is past the 1,024 tokens at which vendors' caches begin.
	plan := study.WaitPlan{Lengths: []int{100, 400, 1100}, Rounds: 3}
	command := &cobra.Command{
		Use:   "ttft",
		Short: "Find out why the first token is late",
		Long: `Send a short series of requests, one at a time, that tells apart what a new
connection, a cold start, the prefix cache and the prompt's length add to TTFT.
It says first how many tokens it will send.`,
		Example: `  tokbeat ttft --url localhost:8080 --lengths 50,200 --rounds 2`,
		Args:    argumentCount(0, 0, "no arguments"),
		RunE:    func(*cobra.Command, []string) error { return s.ttft(request, plan, output) },
	}
	length := func(text string) (int, error) { return parseCount(text, 10, load.MaxPromptTokens) }
	listFlag(command, &plan.Lengths, "lengths", "of the prompts, in tokens (default 100,400,1100)", length)
	countFlag(command, &plan.Rounds, "rounds", "times to repeat the series", 1, 100)
	request.registerWithEndpoint(command)
	output.register(command)
	return command
}

func (s *session) ttft(request requestFlags, plan study.WaitPlan, output outputFlags) error {
	if plan.Lengths = slices.Compact(slices.Sorted(slices.Values(plan.Lengths))); len(plan.Lengths) < 2 {
		return errors.New("--lengths needs at least two different lengths")
	}
	options, err := request.options()
	if err != nil {
		return err
	}
	options.Reuse = false // the series decides that for each request
	c, err := connect(s.ctx, options)
	if err != nil {
		return err
	}
	defer c.Close()
	plan.System = options.System
	if bodyReplacesPrompt(c) {
		return errors.New("--body replaces the prompt, which ttft must vary; leave the messages out of it")
	}
	total := len(plan.Trials())
	const cost = "sending %d requests: about %d prompt tokens in all, and at most %d output tokens"
	s.say(cost, total, plan.PromptTokens(), total*options.MaxTokens)

	var reports []*probe.Report
	bar := s.newProgress()
	result := plan.Run(s.ctx, c, func(r *probe.Report) {
		reports = append(reports, r)
		bar.show(fmt.Sprintf("%d of %d requests done", len(reports), total))
	})
	bar.close()
	request.newCountRemarks().add(reports...).sayTo(s, "")
	if len(result.Trials) > 0 {
		err = printReport(s, output, result, report.Waits)
	}
	if result.Failure != "" {
		return cmp.Or(streamFailure(reports[len(reports)-1]), error(exitError{exitFailed, errors.New(result.Failure)}))
	}
	return cmp.Or(err, s.checkLimits(output, reports...))
}
