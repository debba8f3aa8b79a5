package blazar_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar"
)

// kaldiFiles is a folder with a network of every component, and what Kaldi makes of it.
const kaldiFiles = "internal/nnet3/testdata"

func runTool(t *testing.T, name string, args ...string) (stdout string) {
	t.Helper()
	var out, log bytes.Buffer
	tools := blazar.KaldiTools()
	tool := tools[slices.IndexFunc(tools, func(tool blazar.KaldiTool) bool { return tool.Name == name })]
	if status := tool.Run(context.Background(), args, blazar.KaldiToolOptions{Stdout: &out, Stderr: &log}); status != 0 {
		t.Fatalf("the status is %d:\n%s", status, &log)
	}
	return out.String()
}

// sameAsFile compares words, and numbers to a tolerance.
func sameAsFile(t *testing.T, got, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	split := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" \n,=", c) })
	}
	words, wanted := split(got), split(string(data))
	for i, want := range wanted[:min(len(words), len(wanted))] {
		x, _ := strconv.ParseFloat(words[i], 64)
		if y, err := strconv.ParseFloat(want, 64); words[i] != want && (err != nil || !(math.Abs(x-y) <= 1e-4)) {
			t.Fatalf("got %s after %v, but %s has %s", words[i], words[max(i-5, 0):i], path, want)
		}
	}
	if len(words) != len(wanted) {
		t.Errorf("got %d words, but %s has %d", len(words), path, len(wanted))
	}
}

func TestToolsAgreeWithKaldi(t *testing.T) {
	t.Chdir(kaldiFiles)
	sameAsFile(t, runTool(t, "info", "every.mdl"), "info.txt")
	for _, device := range []string{"auto", "reference"} {
		sameAsFile(t, runTool(t, "compute", "--use-gpu=no", "--device", device, "--frames-per-chunk=7", "--extra-left-context=3",
			"--extra-left-context-initial=0", "--use-priors", "--acoustic-scale=0.5", "--online-ivectors=ark:ivectors.ark",
			"--online-ivector-period=5", "every.mdl", "ark:feats.ark", "ark,t:-"), "output.txt")
	}
}

func TestNetworkAgreesWithKaldi(t *testing.T) {
	ctx, path := context.Background(), t.TempDir()+"/output.txt"
	t.Chdir(kaldiFiles)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	network, err := blazar.LoadNetwork(ctx, "every.mdl", blazar.NetworkOptions{})
	check(err)
	ivectors := map[string]blazar.Array[float32]{}
	for entry, err := range blazar.ReadArchive(ctx, "ivectors.ark") {
		check(err)
		ivectors[entry.Key] = entry.Array
	}
	out, err := blazar.CreateArchive(ctx, path)
	check(err)
	for entry, err := range blazar.ReadArchive(ctx, "ark:cat feats.ark |") {
		check(err)
		rows, err := network.Compute(ctx, entry.Array, blazar.ComputeOptions{
			IVectors: ivectors[entry.Key], OnlineIVectorPeriod: 5, FramesPerChunk: 7,
			ExtraLeftContext: 3, ExtraLeftContextInitial: new(0), UsePriors: true, AcousticScale: 0.5,
		})
		check(err)
		check(out.Write(entry.Key, rows))
	}
	check(out.Close())
	written, err := os.ReadFile(path)
	check(err)
	sameAsFile(t, string(written), "output.txt")

	frame := blazar.Shaped([]float32{1, 2, 3}, 1, 3)
	for want, options := range map[string]blazar.ComputeOptions{
		`has no node "rulu"; did you mean "relu"?`:               {Node: "rulu"},
		"takes an i-vector of 2 numbers, but there is none":      {Node: "lda"},
		"the shape [2 2] of the i-vectors does not fit the 3 nu": {IVectors: blazar.Shaped(frame.Data, 2, 2)},
	} {
		if _, err := network.Compute(ctx, frame, options); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got the error %v, want %s", err, want)
		}
	}
}

// The tools give back a large matrix once it is packed, which must not be before its last use.
func TestWeightsThatSeveralNodesShareLastLongEnough(t *testing.T) {
	const dim = 256
	row := strings.Repeat(" 1", dim)
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"feats": "a [" + row + " ]",
		"model": fmt.Sprintf(`<Nnet3>
input-node name=input dim=%d
component-node name=first component=sum input=input
component-node name=halved component=halve input=first
component-node name=relu component=relu input=halved
component-node name=second component=sum input=relu
output-node name=output input=second

<NumComponents> 3
<ComponentName> sum <LinearComponent> <Params> [ %s ] </LinearComponent>
<ComponentName> halve <DropoutComponent> <Dim> %[1]d <DropoutProportion> 0.5 </DropoutComponent>
<ComponentName> relu <RectifiedLinearComponent> <Dim> %[1]d </RectifiedLinearComponent>
</Nnet3>`, dim, strings.Repeat(row+"\n", dim)),
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got := runTool(t, "compute", "--use-gpu=no", "--threads=1", "model", "ark:feats", "ark,t:-")
	if strings.Count(got, fmt.Sprint(" ", dim*dim/2)) != dim {
		t.Errorf("got %s", got)
	}
}
