package main

import (
	"bytes"
	"strings"
	"testing"
)

func TestALinkActsAsKaldisTool(t *testing.T) {
	var out, log bytes.Buffer
	command := commandNamed("/opt/bin/nnet3-info")
	command.SetOut(&out)
	command.SetErr(&log)
	command.SetArgs([]string{"--print-args=false", "../../internal/nnet3/testdata/every.mdl"})
	if err := command.Execute(); err != nil || !strings.HasPrefix(out.String(), "left-context: ") || log.Len() > 0 {
		t.Errorf("got the error %v, the output %.40q and the log %q", err, &out, &log)
	}
}
