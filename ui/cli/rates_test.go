package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestNoViewPrintsTheDigitsOfARateOfDelivery(t *testing.T) {
	recording := `{"tokbeat":1}` + "\n"
	for i := range 41 { // 40 gaps of a microsecond make a million tokens a second
		recording += fmt.Sprintf(`{"t_ms":3000.%03d,"data":%q}`+"\n", i, chatEvent(fmt.Sprint(i, ".")))
	}
	recording += `{"t_ms":3001,"data":"data: [DONE]\n\n","end":"eof"}`
	path := filepath.Join(t.TempDir(), "buffered.jsonl")
	if err := os.WriteFile(path, []byte(recording), 0o600); err != nil {
		t.Fatal(err)
	}
	sixDigits := regexp.MustCompile(`[ ~+>]\d{6}`)
	commands := [][]string{{"replay", path}, {"export", path, "--format", "html"}, {"compare", "smooth", path}}
	for _, args := range commands {
		text := tokbeat(args...).expect(t, 0).stdout
		if !strings.Contains(strings.ReplaceAll(text, "&gt;", ">"), ">10k") || sixDigits.MatchString(text) {
			t.Errorf("%v prints %q in:\n%s", args, sixDigits.FindString(text), text)
		}
	}
	rate := reportOf(t, "replay", path).Metrics.DecodeRate
	if rate.Value < 500_000 || !strings.Contains(rate.Caveat, "speed of delivery") {
		t.Errorf("the JSON has %+v", rate)
	}
}
