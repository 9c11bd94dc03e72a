package replay

import (
	"cmp"

	"tokbeat/probe"
	"tokbeat/probe/units"
)

// A Gathering makes one collection of files and of inputs that are not on the disk. The zero value is ready to use.
type Gathering struct{ files []inputFile }

// AddPaths lists files and folders as OpenInputs does for several. There must be at least one.
func (g *Gathering) AddPaths(paths []string, options Options) error {
	listed, err := listInputs(paths, options)
	g.files = append(g.files, listed.files...)
	return err
}

// AddInput adds an input's streams as if they were in a file of that name. An error makes that file unreadable.
func (g *Gathering) AddInput(name string, in Input, err error) {
	g.files = append(g.files, inputFile{name, func() (traces []probe.Trace, _ error) {
		if err != nil {
			return nil, withoutName(err)
		}
		for _, entry := range in.Streams.Entries() {
			trace, err := entry.Trace()
			if err != nil {
				return nil, err
			}
			trace.Header.Started = cmp.Or(trace.Header.Started, entry.Started)
			traces = append(traces, trace)
		}
		return traces, nil
	}})
}

// Input returns the collection of all that has been added, in that order.
func (g *Gathering) Input() Input {
	streams := &probe.Collection{Name: units.Count(len(g.files), "file")}
	return Input{Streams: streams, IsCollection: true}.withFiles(g.files, Overrides{})
}
