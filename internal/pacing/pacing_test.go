package pacing

import (
	"runtime/debug"
	"testing"
)

func TestSetOutlastsTheFirstCollection(t *testing.T) {
	const usual, set = 100, 3
	afterFirstCollection(usual)
	if state.ballast == nil {
		t.Error("there is no ballast")
	}
	Set(set)
	afterFirstCollection(usual)
	if percent := debug.SetGCPercent(usual); percent != set || state.ballast != nil {
		t.Errorf("the percentage is %d, and the ballast at %p", percent, state.ballast)
	}
}
