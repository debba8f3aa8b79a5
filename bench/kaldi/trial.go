package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// trial is one random network with its inputs and options, in a folder of its own.
type trial struct {
	dice
	dir     string
	seed    int
	xvector bool
	config  string
	lengths []int // of the utterances
	// args are the options, the model and the features.
	args []string
	err  error // the first failure to prepare it
}

// run returns the standard output of a command in the trial's folder.
func (t *trial) run(words ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Dir, command.Stdout, command.Stderr = t.dir, &stdout, &stderr
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
	if err := command.Run(); err != nil {
		cause := regexp.MustCompile(`(?m)^(ERROR|ASSERTION_FAILED|panic).*`).FindString(stderr.String())
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(words[0]), err, cause)
	}
	return stdout.String(), nil
}

func (t *trial) kaldi(words ...string) (stdout string) {
	if t.err == nil {
		stdout, t.err = t.run(words...)
	}
	return stdout
}

func (t *trial) write(name, text string) {
	t.err = errors.Join(t.err, os.WriteFile(filepath.Join(t.dir, name), []byte(text), 0o666))
}

func (t *trial) option(name string, value any) {
	t.args = append(t.args, fmt.Sprintf("--%s=%v", name, value))
}

func (t *trial) sometimes(name string, values ...any) {
	if t.oneIn(3) {
		t.option(name, pick(t.dice, values...))
	}
}

func newTrial(dir string, seed int) *trial {
	t := &trial{dice: dice{rand.New(rand.NewPCG(uint64(seed), 0))}, dir: dir, seed: seed}
	features, ivector, outputs := t.between(1, 24), 0, 0
	if t.xvector = t.oneIn(5); !t.xvector && t.oneIn(2) {
		ivector = t.between(1, 10)
	}
	t.config, outputs = randomNetwork(t.dice, features, ivector, t.xvector)
	for range t.between(1, 6) {
		t.lengths = append(t.lengths, pick(t.dice, t.between(1, 8), t.between(9, 70), t.between(40, 260)))
	}
	if t.xvector {
		t.option("min-chunk-size", t.between(70, 90))
		t.sometimes("chunk-size", 90, 100, 10000)
		t.sometimes("pad-input", false)
		t.lengths = append(t.lengths, t.between(90, 300))
	} else {
		t.chunkOptions()
		t.ivectors(ivector)
	}
	model := t.model(outputs)
	t.args = append(t.args, pick(t.dice, model, model, "cat "+model+" |"), t.features(features))
	return t
}

func (t *trial) chunkOptions() {
	t.option("frames-per-chunk", pick(t.dice, t.between(1, 30), 50, 150))
	t.sometimes("frame-subsampling-factor", 2, 3, 3)
	t.sometimes("extra-left-context", 1, 7, 30)
	t.sometimes("extra-right-context", 1, 5, 20)
	t.sometimes("extra-left-context-initial", 0, 4)
	t.sometimes("extra-right-context-final", 0, 3)
	t.sometimes("acoustic-scale", 0.1, 0.7)
	if t.oneIn(6) {
		t.option("acoustic-scale", 0.1)
		t.option("apply-exp", true)
	}
}

func (t *trial) numbers(count int, draw func() float64) string {
	var text strings.Builder
	for range count {
		fmt.Fprintf(&text, " %.4f", draw())
	}
	return text.String()
}

func (t *trial) positive() float64 { return 0.3 + t.Float64() }

// table writes a text archive, with a matrix for each utterance.
func (t *trial) table(name string, columns, period int) {
	var text strings.Builder
	for u, frames := range t.lengths {
		fmt.Fprintf(&text, "u%d [", u)
		for range (frames + period - 1) / period {
			text.WriteString("\n" + t.numbers(columns, t.NormFloat64))
		}
		text.WriteString(" ]\n")
	}
	t.write(name, text.String())
}

func (t *trial) features(columns int) string {
	if t.table("feats.txt", columns, 1); t.oneIn(5) {
		return "ark:feats.txt"
	}
	t.kaldi("copy-feats", fmt.Sprint("--compress=", t.oneIn(2)), fmt.Sprint("--compression-method=", pick(t.dice, 1, 2, 3, 5)), "ark:feats.txt", "ark,scp:feats.ark,feats.scp")
	return pick(t.dice, "ark:feats.ark", "scp:feats.scp", "ark,s,cs:cat feats.ark |")
}

func (t *trial) ivectors(dim int) {
	if dim == 0 {
		return
	}
	if t.oneIn(2) {
		period := pick(t.dice, 1, 7, 10)
		t.table("ivectors.txt", dim, period)
		t.option("online-ivectors", pick(t.dice, "ark:ivectors.txt", "ark,s,cs:copy-feats ark:ivectors.txt ark:- |"))
		t.option("online-ivector-period", period)
		return
	}
	var vectors, speakers string
	for _, u := range t.Perm(len(t.lengths)) {
		vectors += fmt.Sprintf("u%d [%s ]\n", u, t.numbers(dim, t.NormFloat64))
		speakers += fmt.Sprintf("u%d u%d\n", u, t.IntN(len(t.lengths)))
	}
	t.write("ivectors.txt", vectors)
	t.write("utt2spk", speakers)
	t.option("ivectors", pick(t.dice, "ark:ivectors.txt", "ark:copy-vector ark:ivectors.txt ark:- |"))
	t.sometimes("utt2spk", "ark:utt2spk")
}

// transitions is the smallest transition model: one phone of one state.
const transitions = `<TransitionModel> <Topology> <TopologyEntry> <ForPhones> 1 </ForPhones>
<State> 0 %s <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State> </TopologyEntry> </Topology>
%s <LogProbs> [ 0 -0.7 -0.7 ] </LogProbs> </TransitionModel> `

// model has Kaldi initialise the network, and fills in what only training would: statistics, scales and offsets.
func (t *trial) model(outputs int) (name string) {
	t.write("config", t.config)
	text := t.kaldi("nnet3-init", "--binary=false", fmt.Sprint("--srand=", t.seed), "config", "-")
	vector := regexp.MustCompile(`<(StatsMean|StatsVar|Scales|Offsets|Output)> +\[([^\],]*)\]`)
	text = vector.ReplaceAllStringFunc(strings.ReplaceAll(text, "<Count> 0 <StatsMean>", "<Count> 100 <StatsMean>"), func(field string) string {
		parts := vector.FindStringSubmatch(field)
		draw := t.NormFloat64
		if parts[1] == "StatsVar" {
			draw = t.positive
		}
		return fmt.Sprintf("<%s> [%s ]", parts[1], t.numbers(len(strings.Fields(parts[2])), draw))
	})
	copier := "nnet3-copy"
	if !t.xvector && t.oneIn(4) {
		copier = "nnet3-am-copy"
		text = pick(t.dice, fmt.Sprintf(transitions, "<PdfClass> 0", "<Triples> 1 1 0 0 </Triples>"),
			fmt.Sprintf(transitions, "<ForwardPdfClass> 0 <SelfLoopPdfClass> 1", "<Tuples> 1 1 0 0 1 </Tuples>")) +
			text + fmt.Sprintf("<LeftContext> 0 <RightContext> 0 <Priors> [%s ]\n", t.numbers(outputs, t.positive))
		t.option("use-priors", !t.oneIn(3))
	}
	t.write("initial", text)
	t.kaldi(copier, fmt.Sprint("--binary=", !t.oneIn(4)), "initial", "model")
	return "model"
}
