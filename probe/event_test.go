package probe

import "testing"

func TestOnlyAnEventOfABinaryFrameIsBinary(t *testing.T) {
	for body, want := range map[string]bool{
		bedrockFrames("contentBlockDelta", `{"delta":{"text":"Hi"}}`): true,
		"data: \x00\n\n": false,
	} {
		if event := untimed(body).Event(0); event.IsBinary() != want {
			t.Errorf("%q: IsBinary is %t", body, !want)
		}
	}
}
