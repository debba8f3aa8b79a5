package region_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/quasar/region"
)

// heapWatcher notes the live bytes whenever a program prints.
type heapWatcher struct {
	strings.Builder
	live []int64
}

func (w *heapWatcher) Write(text []byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	w.live = append(w.live, int64(stats.HeapAlloc))
	return w.Builder.Write(text)
}

func (w *heapWatcher) WriteString(text string) (int, error) { return w.Write([]byte(text)) }

func TestLongLoopsKeepTheirMemoryFlat(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes many rounds")
	}
	const (
		class  = "type P : mutable class\np : vec\nname : string\nend\no = P([0.0, 1.0], \"\"); i = 0; last = \"\"; s = \"\"\n"
		report = "\nif mod(i, 65536) == 0; print o.p[0], o.name, last, s; endif\n"
	)
	native, err := cpu.New(cpu.Options{Threads: 1})
	if err != nil {
		t.Skip(err)
	}
	for _, loop := range []string{
		"for i = 1..200000; o.p = o.p + [1, 0]" + report + "end",
		"while i < 200000; i += 1; o.name = sprintf(\"%0100d\", i)" + report + "end",
		"repeat; i += 1; last = s; s = sprintf(\"%0100d\", i)" + report + "until i == 200000",
		"for j = 0..1; for i = 1..131072; t = sprintf(\"%0100d\", i); if i < 0; print t; endif" + report + "end; end",
	} {
		checkFlat(t, native, class+loop)
	}
}

func checkFlat(t *testing.T, target device.Device, text string) {
	t.Helper()
	var output heapWatcher
	compiled := 0
	runInto(t, &output, text, array.Float32, region.New(exactCompiler(target, &compiled), region.EveryLoop))
	if want := transcript(t, text, array.Float32, nil); output.String() != want || compiled == 0 {
		t.Errorf("%s\nprinted %q with %d regions, want %q", text, output.String(), compiled, want)
	}
	if growth := output.live[len(output.live)-1] - output.live[0]; growth > 4<<20 {
		t.Errorf("%s\ngrew by %d bytes", text, growth)
	}
}
