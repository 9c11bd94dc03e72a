package cli

import (
	"cmp"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/load"
	"tokbeat/ui/internal/export"
	"tokbeat/ui/internal/format"
	"tokbeat/ui/internal/report"
	"tokbeat/ui/internal/screen"
)

func (s *session) loadCommand() *cobra.Command {
	var f loadFlags
	command := &cobra.Command{
		Use:   "load",
		Short: "Run many streams: throughput, goodput and what each user feels",
		Long: `Run many streams at a fixed concurrency or an arrival rate, and set the whole
server's tokens/s beside each user's. With no flags it sends 20 short requests,
4 at a time. --slo defines goodput. ctrl+c gives the report so far.`,
		Example: `  tokbeat load --url localhost:8080 --concurrency 4 --requests 12 --max-tokens 30
  tokbeat load --url localhost:8080 --sweep 1,2,4 --requests 8 --max-tokens 30 --slo ttft=2s --csv
  tokbeat load --url localhost:8080 --rate 5 --duration 2s --max-tokens 30 --record run`,
		Args: argumentCount(0, 0, "no arguments"),
		RunE: func(*cobra.Command, []string) error { return s.load(f) },
	}
	f.register(command)
	return command
}

// loadGCPercent lowers the peak memory of many streams by an eighth, and their gaps are no worse for it.
const loadGCPercent = 65

func (s *session) load(f loadFlags) error {
	runner, plan, err := s.newRunner(f)
	if err != nil {
		return err
	}
	defer runner.Client.Close()
	folder, err := f.record.destination().OpenFolder(s.recordingFailed)
	if err != nil {
		return err
	}
	defer folder.Close()
	finishRecording, err := folder.RecordRun(runner, plan)
	if err != nil {
		return err
	}
	observe, stopMetrics, err := s.serveMetrics(f.prometheus, f.allowedHosts)
	if err != nil {
		return err
	}
	defer stopMetrics()

	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(loadGCPercent))
	}
	probe.LoadTokenizer(f.request.Tokenizer)
	remarks := f.request.newCountRemarks()
	defer remarks.sayTo(s, "")
	runner.Finished, runner.Epoch = remarks.watch(observe), time.Now()
	if s.wantsScreen(f.output) && !f.csv {
		app := screen.New(s.ctx, screen.Config{Speed: 1, Version: version(), IsRecorded: folder != nil})
		app.RunLoad(runner)
		err = app.Run(s.stdout)
	} else {
		runner.DiscardBytes = true
		s.runWithProgress(runner)
		err = s.ctx.Err()
	}
	result := runner.Monitor.Result()
	finishRecording(result.Stop)
	return cmp.Or(s.printLoad(f.output, f.csv, result), err, loadFailure(result), f.output.checkLoadLimits(result))
}

func (s *session) newRunner(f loadFlags) (runner *load.Runner, plan load.Plan, err error) {
	runner = &load.Runner{Repeat: f.samePrompts}
	if plan, err = f.plan(); err != nil {
		return nil, plan, err
	}
	if runner.Prompts, plan.Prompts, err = f.readPrompts(s); err != nil {
		return nil, plan, err
	}
	options, err := f.request.options()
	if err == nil && f.metricsURL != "" {
		runner.Counters, err = load.NewCounters(f.metricsURL, options.Network, os.Getenv)
	}
	if err == nil {
		runner.Client, err = connect(s.ctx, options)
	}
	if err != nil {
		return nil, plan, err
	}
	request := runner.Client.Describe(client.Call{})
	plan.URL, plan.Model, plan.Note = request.URL, request.Model, runner.Client.Note()
	if bodyReplacesPrompt(runner.Client) {
		plan.Prompts = "the one in --body, the same every time, so a prefix cache may help"
	}
	runner.Monitor, err = load.NewMonitor(plan)
	return runner, plan, err
}

func (s *session) runWithProgress(runner *load.Runner) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runner.Run(s.ctx)
	}()
	bar, ticker := s.newProgress(), time.NewTicker(time.Second/4)
	defer bar.close()
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			share, left := runner.Monitor.Progress(time.Since(runner.Epoch))
			bar.show(format.Progress(share, left))
		}
	}
}

func (s *session) printLoad(f outputFlags, csv bool, result load.Result) error {
	if csv {
		return outputError(export.LoadCSV(s.stdout, result))
	}
	return printReport(s, f, result, report.Load)
}
