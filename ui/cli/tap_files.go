package cli

import (
	"fmt"
	"path/filepath"
	"sync"

	"tokbeat/probe"
	"tokbeat/probe/tap"
	"tokbeat/replay"
)

// callFiles are the recordings of one tap, in a folder to which other taps may record too.
type callFiles struct {
	folder   *replay.Folder
	path     string
	numbered sync.Map // the paths of the few calls whose name was taken, by that name
}

func callFile(call *probe.Entry) string {
	return fmt.Sprintf("%s-%06d.jsonl", call.Started.Format("20060102-150405"), call.ID)
}

func (c *callFiles) record(call *tap.Call) probe.Sink {
	name := callFile((*probe.Entry)(call))
	sink, path := c.folder.RecordAsNew(name)
	if sink != nil && filepath.Base(path) != name {
		c.numbered.Store(name, path)
	}
	return sink
}

func (c *callFiles) reload(call *probe.Entry) (probe.Trace, error) {
	path := filepath.Join(c.path, callFile(call))
	if numbered, ok := c.numbered.Load(callFile(call)); ok {
		path = numbered.(string)
	}
	traces, err := replay.Open(path, replay.Options{})
	if err != nil {
		return probe.Trace{}, err
	} else if !traces[0].Header.Started.Equal(call.Started) { // Its own recording may have failed.
		return probe.Trace{}, fmt.Errorf("%s is not the recording of %s", path, call.Name)
	}
	return traces[0], nil
}
