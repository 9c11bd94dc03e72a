package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tokbeat/fixtures"
	"tokbeat/probe"
	"tokbeat/probe/client"
	"tokbeat/probe/study"
	"tokbeat/replay"
	"tokbeat/ui/internal/format"
)

// A comparedSide is one argument of compare, and its streams.
type comparedSide struct {
	argument string
	isStored bool            // it is a file or a demo, and not an endpoint
	name     string          // what the reports call it
	reports  []*probe.Report // in the order in which they were made
}

// obtainSides reads the sides that are files or demos, and then asks those that are endpoints.
func (s *session) obtainSides(f compareFlags, arguments [2]string) (sides [2]comparedSide, err error) {
	if sides, err = f.classifySides(arguments); err != nil {
		return sides, err
	}
	if err := s.readSides(f, &sides); err != nil {
		return sides, err
	}
	var clients [2]*client.Client
	recordedBody := ""
	for i, side := range sides {
		if side.isStored {
			continue
		}
		options, err := f.sideOptions(sides, i)
		if other := sides[1-i]; other.isStored { // Even a new prompt must be delivered as the file's was.
			options.Recorded = client.DeliveryHeaders(other.reports[0].Trace)
		}
		if err == nil && f.prompt == "" {
			recordedBody, err = s.bodyToResend(sides[1-i], &options)
		}
		if err != nil {
			return sides, err
		}
		if clients[i], err = connect(s.ctx, options); err != nil {
			return sides, fmt.Errorf("%s%w", sidePrefix(i), err)
		}
		defer clients[i].Close()
		// The address is taken from the request as it is recorded, which has no credential.
		sides[i].name = cmp.Or(options.Provider, format.AddressTrait(clients[i].Describe(client.Call{}).URL))
	}
	folder, err := s.openSidesFolder(f.record, sides)
	if folder != nil { // It may have been claimed before the error.
		defer folder.Close()
	}
	if err == nil && clients != [2]*client.Client{} {
		for i, reports := range s.askSides(f, clients, recordedBody, folder) {
			sides[i].reports = append(sides[i].reports, reports...)
		}
	}
	return sides, err
}

// classifySides tells files from endpoints. A name with no scheme and no port is a host only if both sides are to be
// sent --prompt, so that a file's misspelt name is reported and is not sent a request.
func (f compareFlags) classifySides(arguments [2]string) (sides [2]comparedSide, err error) {
	meansFile := func(name string) bool {
		hasExtension := replay.HasCaptureExtension(name) || filepath.Ext(name) == ".txt"
		return isFileOrDemo(name) || hasExtension && !isAddress(name)
	}
	takesHosts := f.prompt != "" && !slices.ContainsFunc(arguments[:], meansFile)
	for i, argument := range arguments {
		isEndpoint := takesHosts || isAddress(argument) || slices.Contains(client.Providers(), argument)
		sides[i] = comparedSide{argument: argument, isStored: isFileOrDemo(argument) || !isEndpoint}
	}
	switch a, b := sides[0].isStored, sides[1].isStored; {
	case !a && !b && f.prompt == "":
		err = errors.New("to compare two URLs, give --prompt")
	case a && b && (f.prompt != "" || f.repeat > 1):
		err = errors.New("--prompt and --repeat need a side that is a URL, such as http://localhost:8080")
	}
	return sides, err
}

func isFileOrDemo(name string) bool {
	_, err := os.Stat(name)
	return err == nil || name == "-" || slices.Contains(fixtures.Names(), name)
}

// isAddress tells a URL, or a host and port, from the name of a missing file. A colon after one letter is a drive's.
func isAddress(name string) bool { return strings.LastIndex(name, ":") > len("C") }

// readSides fills in the sides that are stored. Two that have one name are named as they were given.
func (s *session) readSides(f compareFlags, sides *[2]comparedSide) error {
	inputs := [2]inputFlags{f.input, f.input}
	inputs[0].Overrides = replay.Overrides{Tokenizer: f.request.Tokenizer}
	if sides[0].isStored && sides[1].isStored { // Otherwise these two flags are for the request.
		inputs[0].Dialect, inputs[0].Note = f.request.Dialect, f.request.Note
	}
	inputs[1].Overrides = inputs[0].Overrides
	inputs[1].stream, inputs[1].Dialect = cmp.Or(f.streamB, f.input.stream), cmp.Or(f.b.Dialect, inputs[0].Dialect)
	for i := range sides {
		if side := &sides[i]; side.isStored {
			name, stream, err := s.openStream(side.argument, inputs[i])
			if err != nil {
				return err
			}
			side.name, side.reports = name, []*probe.Report{stream.Report()}
		}
	}
	if sides[0].name != sides[1].name {
		return nil
	}
	for i := range sides {
		if filepath.Clean(sides[0].argument) != filepath.Clean(sides[1].argument) {
			sides[i].name = sides[i].argument
		} else if inputs[0].stream != inputs[1].stream {
			sides[i].name += fmt.Sprint("#", max(1, inputs[i].stream))
		}
	}
	return nil
}

// sideOptions says how to ask the side that is an endpoint.
func (f compareFlags) sideOptions(sides [2]comparedSide, side int) (client.Options, error) {
	f.request.TextField = f.input.TextField
	options, err := f.request.options()
	options = withEndpoint(options, sides[side].argument)
	if side == 0 || err != nil {
		return options, err
	}
	// A's credentials stay with A's host. If A is a file, they can only have been meant for B.
	if a := withEndpoint(options, sides[0].argument); !sides[0].isStored && hostOf(a) != hostOf(options) {
		options = options.WithoutCredentials()
		options.Body = a.Body // Both sides must be asked the same.
	}
	options.Model, options.Dialect = cmp.Or(f.b.Model, options.Model), cmp.Or(f.b.Dialect, options.Dialect)
	options.KeyVariable = cmp.Or(f.b.KeyVariable, options.KeyVariable)
	if f.b.Headers != nil {
		options.Headers = f.b.Headers
	}
	return options, nil
}

// withEndpoint points options to a URL or to a provider.
func withEndpoint(options client.Options, name string) client.Options {
	if options.URL, options.Provider = name, ""; slices.Contains(client.Providers(), name) {
		options.URL, options.Provider = "", name
	}
	return options
}

func hostOf(options client.Options) string {
	if address, err := client.ParseURL(options.URL); err == nil {
		return address.Host
	}
	return options.Provider
}

// bodyToResend returns the body of a stored side's request, and fits the other side's options to it.
func (s *session) bodyToResend(stored comparedSide, options *client.Options) (string, error) {
	request := stored.reports[0].Trace.Header.Request
	switch {
	case request.Body == "":
		return "", fmt.Errorf("%s holds no request to send again; give --prompt", stored.argument)
	case options.System != "" || options.Reasoning || options.NoReasoning:
		return "", errors.New("the recorded request is sent as it was; " +
			"change it with --model, --max-tokens or --body, or give --prompt")
	}
	s.prepareToResend(request, options)
	return request.Body, nil
}

// openSidesFolder opens the folder of --record, and writes the stored sides to it.
func (s *session) openSidesFolder(f recordFlags, sides [2]comparedSide) (*replay.Folder, error) {
	folder, err := f.destination().OpenFolder(s.recordingFailed)
	err = cmp.Or(err, folder.Claim(sideFile(0, 0)))
	for i, side := range sides {
		if err == nil && side.isStored {
			// The file is written whole and not recorded into, since it may be the one that was just read.
			write := func(to io.Writer) error { return writeRecording(to, side.reports[0].Trace) }
			err = fileError(folder.WriteFile(sideFile(i, 0), write))
		}
	}
	return folder, err
}

// sideFile names a recording in the folder of --record. Both numbers count from 0.
func sideFile(side, round int) string { return fmt.Sprintf("%c-%d.jsonl", 'a'+side, round+1) }

// askSides sends a recorded body, or else the prompt, to each side that has a client.
func (s *session) askSides(
	f compareFlags, clients [2]*client.Client, recordedBody string, folder *replay.Folder,
) [2][]*probe.Report {
	send, text := study.Alternate, f.prompt
	if recordedBody != "" {
		send, text = study.Resend, recordedBody
	} else if bodyReplacesPrompt(cmp.Or(clients[0], clients[1])) {
		s.say("--body replaces the prompt and its fresh prefix, so one side may warm the cache for the other")
	}
	bar := s.newProgress()
	defer bar.close()
	return send(s.ctx, clients, text, f.repeat, func(side, round int) probe.Sink {
		bar.show(fmt.Sprintf("asking %c, round %d of %d", 'A'+side, round+1, f.repeat))
		return folder.Record(sideFile(side, round))
	})
}
