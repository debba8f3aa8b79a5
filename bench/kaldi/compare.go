package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

// tolerance is a share of an utterance's largest value, or of 1 if that is more.
const tolerance = 1e-3

// errKaldi marks a trial that has no answer to compare with.
var errKaldi = errors.New("refused by Kaldi")

// compare runs both programs, and returns their largest difference. Blazar's output is read through Kaldi's tools.
func (t *trial) compare(blazar string, flags []string) (float64, error) {
	tool, copier := "compute", "copy-feats"
	if t.xvector {
		tool, copier = "xvector-compute", "copy-vector"
	}
	output := pick(t.dice, [2]string{"ark:out", "ark:out"}, [2]string{"ark,t:out", "ark:out"},
		[2]string{"ark,scp:out,out.scp", "scp:out.scp"}, [2]string{"ark:| gzip >out.gz", "ark:gunzip <out.gz |"})
	t.write("command", fmt.Sprintf("nnet3-%s '%s' ark,t:-\n", tool, strings.Join(t.args, "' '")))
	want := t.kaldi(slices.Concat([]string{"nnet3-" + tool}, t.args, []string{"ark,t:-"})...)
	wantInfo := t.kaldi("nnet3-info", "model")
	command := slices.Concat([]string{blazar, "nnet3", tool}, flags, t.args, output[:1])
	if t.err != nil {
		if strings.Contains(t.err.Error(), "Not all outputs were computable") {
			// Blazar may yet succeed, where it merges chunks.
			if _, err := t.run(command...); err != nil && !strings.Contains(err.Error(), "exit status 255") {
				return 0, err
			}
		}
		return 0, fmt.Errorf("%w: %w", errKaldi, t.err)
	}
	if _, err := t.run(command...); err != nil {
		return 0, err
	}
	got, err := t.run(copier, output[1], "ark,t:-")
	if err != nil {
		return 0, err
	}
	difference, err := compareTables(want, got)
	if err != nil {
		return 0, err
	}
	gotInfo, err := t.run(blazar, "nnet3", "info", "model")
	if err != nil {
		return 0, err
	}
	return difference, compareSummaries(wantInfo, gotInfo)
}

func entriesOf(archive string) (keys []string, values []kaldiio.Array, err error) {
	table, err := kaldiio.OpenTable(&kaldiio.Files{Stdin: strings.NewReader(archive)}, "ark:-", (*kaldiio.Reader).Array)
	if err != nil {
		return nil, nil, err
	}
	for {
		key, value, err := table.Next()
		if errors.Is(err, io.EOF) {
			return keys, values, nil
		} else if err != nil {
			return nil, nil, err
		}
		keys, values = append(keys, key), append(values, value)
	}
}

func compareTables(kaldi, blazar string) (worst float64, err error) {
	keys, want, kaldiErr := entriesOf(kaldi)
	gotKeys, got, err := entriesOf(blazar)
	if err = errors.Join(kaldiErr, err); err != nil {
		return 0, err
	}
	if !slices.Equal(keys, gotKeys) {
		return 0, fmt.Errorf("the keys are %v, not %v", gotKeys, keys)
	}
	for i, w := range want {
		if g := got[i]; g.Rows != w.Rows || g.Cols != w.Cols {
			return 0, fmt.Errorf("%s is %dx%d, not %dx%d", keys[i], g.Rows, g.Cols, w.Rows, w.Cols)
		}
		scale := float64(max(1, slices.Max(w.Data), -slices.Min(w.Data)))
		if math.IsNaN(scale) || math.IsInf(scale, 0) {
			return 0, fmt.Errorf("%w: its result is not finite", errKaldi)
		}
		for j, x := range w.Data {
			if worst = max(worst, math.Abs(float64(x-got[i].Data[j]))/scale); !(worst <= tolerance) {
				return 0, fmt.Errorf("%s[%d, %d] is %g, not %g", keys[i], j/w.Cols, j%w.Cols, got[i].Data[j], x)
			}
		}
	}
	return worst, nil
}

// compareSummaries wants the same text, but for the rounding of statistics.
func compareSummaries(kaldi, blazar string) error {
	number := regexp.MustCompile(`-?\d+(\.\d+)?(e[-+]\d+)?`)
	near := func(a, b string) bool {
		x, _ := strconv.ParseFloat(a, 64)
		y, _ := strconv.ParseFloat(b, 64)
		return a == b || strings.ContainsAny(a+b, ".e") && math.Abs(x-y) <= 0.011*max(1, math.Abs(x))
	}
	want, got := strings.Split(kaldi, "\n"), strings.Split(blazar, "\n")
	for i := range min(len(want), len(got)) {
		w, g := strings.ReplaceAll(want[i], "-nan", "0"), got[i] // Kaldi takes the root of a variance that has rounded below 0
		if number.ReplaceAllString(w, "0") != number.ReplaceAllString(g, "0") || !slices.EqualFunc(number.FindAllString(w, -1), number.FindAllString(g, -1), near) {
			return fmt.Errorf("info prints\n\t%s\nin place of\n\t%s", g, want[i])
		}
	}
	if len(want) != len(got) {
		return fmt.Errorf("info prints %d lines, not %d", len(got), len(want))
	}
	return nil
}
