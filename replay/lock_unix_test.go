//go:build unix

package replay_test

import (
	"strings"
	"testing"

	"tokbeat/probe/load"
	"tokbeat/replay"
)

func checkInUse(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "another tokbeat is recording") {
		t.Errorf("got %v", err)
	}
}

func TestARecordingUnderWayIsNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	fail := func(err error) { t.Error(err) }
	series, _ := replay.Destination{Path: "ask.jsonl"}.OpenSeries(fail)
	for _, overwrite := range []bool{false, true} {
		_, err := replay.Destination{Path: "ask.jsonl", Overwrite: overwrite}.OpenSeries(fail)
		checkInUse(t, err)
	}
	notedTrace("first").Play(series.Next())
	checkNote(t, "ask.jsonl", "first")
}

func TestARunUnderWayIsNeverOverwritten(t *testing.T) {
	t.Chdir(t.TempDir())
	to, fail := replay.Destination{Path: ".", Overwrite: true}, func(err error) { t.Error(err) }
	first, _ := to.OpenFolder(fail)
	defer first.Close()
	if _, err := first.RecordRun(&load.Runner{}, load.Plan{}); err != nil {
		t.Fatal(err)
	}
	notedTrace("first").Play(first.Record(replay.RequestFile(0, 1, false)))
	second, _ := to.OpenFolder(fail)
	_, err := second.RecordRun(&load.Runner{}, load.Plan{})
	checkInUse(t, err)
	checkNote(t, "000001-step1.jsonl", "first")
}
