package replay

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tokbeat/probe"
)

func TestMarksAreSavedInFormat1(t *testing.T) {
	marks := []probe.Mark{{At: 1500 * time.Microsecond, Note: "deploy\nbegan"}, {}}
	var file strings.Builder
	if err := Write(&file, probe.Trace{Header: probe.Header{Marks: marks}}, ""); err != nil {
		t.Fatal(err)
	}
	if want := `{"tokbeat":1,"marks":[{"t_ms":1.5,"note":"deploy\nbegan"},{"t_ms":0}]}` + "\n"; file.String() != want {
		t.Errorf("got %s", &file)
	}
	trace, err := readRecording(strings.NewReader(file.String()))
	if err != nil || !slices.Equal(trace.Header.Marks, marks) {
		t.Errorf("got %v, %v", trace.Header.Marks, err)
	}
}

func TestAMarkThatCannotBeReadIsAnError(t *testing.T) {
	repeated := func(count int) string { return "[" + strings.Repeat(`{"t_ms":1},`, count-1) + `{"t_ms":1}]` }
	for marks, want := range map[string]string{
		`null`:                    "",
		repeated(1000):            "",
		repeated(1001):            "there are 1001 marks, more than the limit of 1000",
		`"soon"`:                  "marks must be a list like",
		`[{"t_ms":"5"}]`:          "marks must be a list like",
		`[{"t_ms":5},{"at":5}]`:   "mark 2 has no t_ms",
		`[{"t_ms":-5}]`:           "the t_ms of mark 1 is -5",
		`[{"t_ms":2592000000.5}]`: "30 days",
	} {
		_, err := readRecording(strings.NewReader(`{"tokbeat":1,"marks":` + marks + "}\n"))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", marks, err, want)
		}
	}
}

func TestMarksWithWhichAFileWouldNotOpenAreNotWritten(t *testing.T) {
	var file strings.Builder
	trace := probe.Trace{Header: probe.Header{Marks: make([]probe.Mark, probe.MaxMarks+1)}, End: &probe.End{}}
	if err := Write(&file, trace, ""); err == nil || file.Len() > 0 {
		t.Errorf("got %v after %d bytes", err, file.Len())
	}
}
