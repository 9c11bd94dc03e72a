package document_test

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestHowAFileWasSavedOrPastedChangesNothing(t *testing.T) {
	toUTF16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, file := range []string{
		har(timedCall(every(25, 3, 300))), cassettes()["folded"], shapes()["patterns"], vllmResult, aiperfResult,
		genAIPerfExport("response", threeWords),
	} {
		want, err := read(file)
		if err != nil {
			t.Fatal(err)
		}
		utf16, _ := toUTF16.String(file)
		for _, variant := range []string{
			"\ufeff" + strings.ReplaceAll(file, "\n", "\r\n"), utf16, string(gzipped(file)),
			"```json\n" + strings.TrimSpace(file) + "\n```\nThanks!\n", "// saved today\n" + file,
		} {
			if got, err := read(variant); !reflect.DeepEqual(got, want) {
				t.Errorf("%.40q gives %d other streams: %v", variant, len(got), err)
			}
		}
	}
}

func TestRecordsMayBeInOneArray(t *testing.T) {
	reports(t, "["+strings.ReplaceAll(strings.TrimSpace(aiperfResult), "\n", ",")+"]", 5)
	reports(t, "["+vllmResult+","+vllmResult+"]", 8)
}
