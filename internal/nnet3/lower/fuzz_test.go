package lower_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/reference"
	"github.com/blazar-lang/blazar/internal/nnet3/lower"
	"github.com/blazar-lang/blazar/internal/nnet3/model"
)

// tangledComponents each take 2 columns, and give 2.
var tangledComponents = []string{
	"<AffineComponent> <LinearParams> [ 1 2 ; 3 4 ] <BiasParams> [ 1 2 ] </AffineComponent>",
	"<TdnnComponent> <TimeOffsets> [ -1 0 1 ] <LinearParams> [ 1 2 3 4 5 6 ; 1 2 3 4 5 6 ] </TdnnComponent>",
	"<NoOpComponent> <Dim> 2 </NoOpComponent>",
	"<FixedScaleComponent> <Scales> [ 1 2 ] </FixedScaleComponent>",
	"<SoftmaxComponent> <Dim> 2 </SoftmaxComponent>",
	"<PermuteComponent> <ColumnMap> [ 1 0 ] </PermuteComponent>",
	"<DistributeComponent> <InputDim> 2 <OutputDim> 2 </DistributeComponent>",
	"<ConstantComponent> <Output> [ 1 2 ] </ConstantComponent>",
	"<ConstantFunctionComponent> <InputDim> 2 <Output> [ 1 2 ] </ConstantFunctionComponent>",
	"<StatisticsPoolingComponent> <InputDim> 2 <InputPeriod> 2 <LeftContext> 4 <RightContext> 10000 <NumLogCountFeatures> 1 <VarianceFloor> 0 </StatisticsPoolingComponent>",
}

// tangledModel joins nodes at random, with no care that they can be computed.
func tangledModel(random *rand.Rand) string {
	nodes := 1 + random.IntN(4)
	var descriptor func(depth int) string
	descriptor = func(depth int) string {
		if depth == 0 {
			return []string{"input", "input", "ivector", fmt.Sprint("n", random.IntN(nodes)), fmt.Sprint("n", random.IntN(nodes))}[random.IntN(5)]
		}
		forms := []string{
			"Offset(D, N)", "IfDefined(Offset(D, N))", "Offset(D, N, N)", "Sum(D, D)", "Sum(D, Const(1, 2))", "Failover(D, D)", "IfDefined(D)",
			"Round(D, 3)", "ReplaceIndex(D, t, N)", "ReplaceIndex(D, x, N)", "Scale(0, D)", "Switch(input, Offset(n0, N))", "Const(1, 2)",
		}
		form := forms[random.IntN(len(forms))]
		for strings.Contains(form, "N") {
			form = strings.Replace(form, "N", fmt.Sprint(random.IntN(5)-2), 1)
		}
		for strings.Contains(form, "(D") || strings.Contains(form, " D") {
			at := max(strings.LastIndex(form, "(D"), strings.LastIndex(form, " D")) + 1
			form = form[:at] + descriptor(random.IntN(depth)) + form[at+1:]
		}
		return form
	}
	config, components := "<Nnet3>\ninput-node name=input dim=2\ninput-node name=ivector dim=2\n", ""
	for n := range nodes {
		config += fmt.Sprintf("component-node name=n%d component=c%[1]d input=%s\n", n, descriptor(random.IntN(3)))
		components += fmt.Sprintf("<ComponentName> c%d %s\n", n, tangledComponents[random.IntN(len(tangledComponents))])
	}
	return fmt.Sprintf("%soutput-node name=output input=Append(n0, %s)\n\n<NumComponents> %d\n%s</Nnet3>", config, descriptor(1), nodes, components)
}

// FuzzTangledGraphs wants a plan or an error of any graph that the reader accepts.
func FuzzTangledGraphs(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		text := tangledModel(rand.New(rand.NewPCG(seed, 0)))
		t.Log(text)
		net, err := model.Parse("m", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		left, right, _ := lower.Context(net)
		program := lower.New(lower.Options{Output: net.Node("output"), Subsampling: 1, ChunkRows: 12, Scale: 1, Machine: reference.New().Machine()})
		if plan, err := program.Plan(lower.Request{First: -left, Last: 11 + right, HasIVector: true, Rows: 12}); err == nil {
			batch := program.NewBatch()
			batch.Add(plan)
			if batch.Lay(); len(batch.Commands) == 0 || plan.Describe() == "" {
				t.Error("the plan computes nothing")
			}
		}
	})
}
