package cli

import (
	"fmt"
	"strings"
	"testing"
)

// recordingOf has one event of some text at each time.
func recordingOf(text string, times ...float64) string {
	file := `{"tokbeat":1,"note":"` + text + `"}` + "\n"
	for _, at := range times {
		file += fmt.Sprintf(`{"t_ms":%g,"data":%q}`+"\n", at, strings.Replace(word, " word", text, 1))
	}
	return file + `{"data":"data: [DONE]\n\n","t_ms":9000,"end":"eof"}` + "\n"
}

func TestAFormulaGivesTheFigureBesideIt(t *testing.T) {
	file := recordingOf(" word", 1004.4, 1054.4, 1104.8) // 2 / 0.1004 is 19.9, and 2 / 0.100 would be 20.0
	for _, args := range [][]string{{"export", "-", "--format", "html"}, {"replay", "-"}} {
		out := tokbeatReading(file, args...).expect(t, 0).stdout
		for _, want := range []string{"19.9 tok/s", "(~3−1) / 0.1004 s", "2.72 tok/s", "~3 / 1.1048 s"} {
			if !strings.Contains(out, want) {
				t.Errorf("%s lacks %q", args[0], want)
			}
		}
	}
}

func TestNoExportCarriesWhatATerminalActsOn(t *testing.T) {
	file := recordingOf(`a\u001b]0;title\u0007\u009b2J\u202e\rb`, 10, 20)
	for _, format := range []string{"html", "csv", "recording"} {
		input := strings.ReplaceAll(file, `\\u009b`, `\u009b`)
		out := tokbeatReading(input, "export", "-", "--format", format).expect(t, 0).stdout
		if strings.ContainsAny(out, "\x1b\a\r\u009b\u202e") || !strings.Contains(out, "title") {
			t.Errorf("%s: %q", format, out)
		}
	}
}
