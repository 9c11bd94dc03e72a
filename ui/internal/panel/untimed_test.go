package panel

import (
	"strings"
	"testing"
	"time"
)

func TestUntimedChunksAreDrawnAsUnknown(t *testing.T) {
	trace := tokensAt(100*ms, 200*ms, 300*ms, 400*ms, 500*ms)
	trace.Header.UntimedReads = 2
	scene := sceneAt(trace, time.Second)
	timeline := scene.Timeline(80, 3)
	if !strings.Contains(timeline[0], "? untimed") || strings.Count(timeline[1], "?") != 2 {
		t.Errorf("timeline:\n%s", strings.Join(timeline, "\n"))
	}
	if list := strings.Join(scene.chunkList(60, 10), "\n"); strings.Count(list, "untimed") != 2 {
		t.Errorf("list:\n%s", list)
	}
}
