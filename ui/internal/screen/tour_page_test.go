package screen

import (
	"testing"
	"time"
)

func TestATourMovesOnlyWhenThePresenterDoes(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		d := drive(t.Context(), Config{View: "rates"}, demos("two-rates")).wait(time.Minute).keys("T")
		d.wait(time.Hour).shows(t, "1/7", "wait 800 ms", "no decode").keys("left").shows(t, "1/7")
		d.keys("space").shows(t, "2/7", "decode 40.0 tok/s", "no end-to-end")
		d.keys("pgdown").shows(t, "3/7", "decode 40.0 tok/s", "end-to-end 28.9 tok/s", "no what-if")
		d.checkGolden(t, "tour")
		d.keys("right").shows(t, "4/7", "a what-if, not measured").keys("left").shows(t, "3/7")
		d.keys("7", "right").shows(t, "7/7", "28.9 + 28.9 = 289", "Real load slows each user")
		d.keys("esc").shows(t, "[2 Rates]")
	})
}

func TestATourSaysWhatItLacks(t *testing.T) {
	withFakeClock(t, func(t *testing.T) {
		oneWord := showing(numberedWords("a", 1, time.Second, 0))
		d := drive(t.Context(), Config{View: "rates"}, oneWord).wait(time.Minute)
		d.keys("T").shows(t, "✗ no tour, as the decode rate is unknown: all the tokens arrived at once")
	})
}
