package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestProfileReports(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/profile", RequireExplicitExec: true, Setup: func(env *testscript.Env) error {
		heap, err := os.Create(filepath.Join(env.WorkDir, "heap.pprof"))
		if err != nil {
			return err
		}
		return errors.Join(pprof.WriteHeapProfile(heap), heap.Close(), os.CopyFS(env.WorkDir, os.DirFS("../../internal/profile/testdata")))
	}})
}
