package cores_test

import (
	"fmt"
	"testing"

	"github.com/blazar-lang/blazar/internal/array/cores"
	"github.com/blazar-lang/blazar/internal/array/filetest"
)

func TestEachReportsTheFirstError(t *testing.T) {
	filetest.WantError(t, cores.Each(1000, func(i int) error {
		if i >= 500 {
			return fmt.Errorf("at %d", i)
		}
		return nil
	}), "at 500")
}
