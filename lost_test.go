package blazar

import (
	"errors"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
)

type failedDevice struct{}

func (failedDevice) Yield([]byte, array.Access) { panic(array.Lost{Cause: errors.New("gone")}) }

func TestAResultOnAFailedDeviceIsAnError(t *testing.T) {
	program, err := Parse("a.q", "x = ones(100)\nget = () -> x\n")
	if err != nil {
		t.Fatal(err)
	}
	instance, err := program.Start(t.Context(), Options{})
	if err != nil {
		t.Fatal(err)
	}
	instance.loaded.Globals["x"].Array().Storage().SetCopy(failedDevice{})
	if _, err := instance.Variable("x"); err == nil || err.Error() != "gone" {
		t.Errorf("Variable gave %v", err)
	}
	if _, err := instance.Call(t.Context(), "get"); err == nil || err.Error() != "gone" {
		t.Errorf("Call gave %v", err)
	}
}
