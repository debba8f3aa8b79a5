package model

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/nnet3/kaldiio"
)

func testFile(t testing.TB, name string) []byte {
	data, err := os.ReadFile("../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// parseText makes a model of config lines and of components, each of which is a name and its text.
func parseText(config string, components ...string) (*Net, error) {
	text := fmt.Sprintf("<Nnet3>\ninput-node name=a dim=2\ninput-node name=b dim=2\n%s\n\n<NumComponents> %d\n", config, len(components))
	for _, c := range components {
		text += "<ComponentName> " + c + "\n"
	}
	return Parse("m", []byte(text+"</Nnet3>"))
}

func TestEveryTypeIsReadAlikeFromEverySource(t *testing.T) {
	binary, err := Parse("m", testFile(t, "every.mdl"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range TypeNames() {
		if !slices.ContainsFunc(binary.Components, func(c *Component) bool { return c.Type == name }) {
			t.Errorf("the model has no %s", name)
		}
	}
	text := string(testFile(t, "every.txt"))
	for i, load := range []func() (*Net, error){
		func() (*Net, error) { return Parse("m", []byte(text)) },
		func() (*Net, error) { return Parse("m", []byte("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))) },
		func() (*Net, error) { return Load(&kaldiio.Files{}, "../testdata/every.mdl", true) },
		func() (*Net, error) { return Load(&kaldiio.Files{}, "../testdata/every.mdl", false) },
		func() (*Net, error) { return Load(&kaldiio.Files{}, "cat ../testdata/every.mdl |", true) },
	} {
		if net, err := load(); err != nil || net.Summary() != binary.Summary() || !slices.Equal(net.Priors, []float32{0.1, 0.2, 0.3, 0.4}) {
			t.Errorf("source %d gives another model (%v)", i, err)
		}
	}
}

func TestATruncatedModelIsAnError(t *testing.T) {
	for _, name := range []string{"every.mdl", "every.txt"} {
		data := testFile(t, name)
		for size := 0; size < len(data)-1; size += 37 {
			if _, err := Parse(name, data[:size]); err == nil || !strings.Contains(err.Error(), name) {
				t.Fatalf("%d bytes of %s give the error %v", size, name, err)
			}
		}
	}
}

func TestDescriptorsAreNormalised(t *testing.T) {
	for given, want := range map[string]string{
		"Offset(Offset(a, 1), -1)":                    "a",
		"Offset( Offset(a,1,2) , 3)":                  "Offset(a, 4, 2)",
		"IfDefined(Append(a, Append(b, a)))":          "Append(IfDefined(a), IfDefined(b), IfDefined(a))",
		"Sum(Append(a, b), Append(b, a))":             "Append(Sum(a, b), Sum(b, a))",
		"Round(Sum(a, b, Const(1, 2)), 3)":            "Sum(Round(a, 3), Sum(Round(b, 3), Const(1, 2)))",
		"Scale(2, Sum(Offset(a, 1), Const(0.25, 2)))": "Sum(Offset(Scale(2, a), 1), Const(0.5, 2))",
		"ReplaceIndex(Failover(a, b), x, 1)":          "Failover(ReplaceIndex(a, x, 1), ReplaceIndex(b, x, 1))",
		"'Switch(a, Scale(0.5, Scale(2, b)))'":        "Switch(a, b)",
	} {
		net, err := parseText("output-node input=" + given + " name=output # a comment")
		if err != nil {
			t.Errorf("%s: %v", given, err)
		} else if got := net.Node("output").summary(); !strings.HasPrefix(got, "input="+want+" dim=") {
			t.Errorf("%s became %s, not %s", given, got, want)
		}
	}
}

func TestOldFields(t *testing.T) {
	for text, want := range map[string]Op{
		"<SumGroupComponent> <Sizes> [ 1 2 ] <SumGroupComponent>":                                             SumGroup{Sizes: []int{1, 2}},
		"<NormalizeComponent> <Dim> 4 <ValueAvg> [ ] <DerivAvg> [ ] <Count> 0 </NormalizeComponent>":          Normalize{BlockDim: 4, TargetRMS: 1},
		"<PerElementScaleComponent> <IsGradient> T <Params> [ 2 ] <IsGradient> T </PerElementScaleComponent>": ScaleOffset{Scale: []float32{2}},
		"<NoOpComponent> <Dim> 4 <ValueAvg> [ ] <DerivAvg> [ ] <Count> 0 </NoOpComponent>":                    ScaleOffset{},
		"<ScaleAndOffsetComponent> <Dim> 4 <Scales> [ 0 -1e-9 ] <Offsets> [ 1 2 ] </ScaleAndOffsetComponent>": ScaleOffset{
			Scale: []float32{1e-4, -1e-4, 1e-4, -1e-4}, Offset: []float32{1, 2, 1, 2},
		},
	} {
		if net, err := parseText("", "c "+text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := net.Components[0].Op; !reflect.DeepEqual(got, want) {
			t.Errorf("%s is %+v, not %+v", text, got, want)
		}
	}
}

func TestAnUntrainedBatchNormDrawsAWarningIfItIsUsed(t *testing.T) {
	const norm = "c <BatchNormComponent> <Dim> 2 <BlockDim> 2 <Epsilon> 0.001 <TargetRms> 1 <Count> 0 </BatchNormComponent>"
	for input, want := range map[string]int{"a": 0, "Sum(a, Offset(n, 1))": 1} {
		if net, err := parseText("component-node name=n component=c input=a\noutput-node name=output input="+input, norm); err != nil || len(net.Warnings) != want {
			t.Errorf("%s: got %+v and the error %v", input, net, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	const tanh = "c <TanhComponent> <Dim> 3 </TanhComponent>"
	for _, c := range []struct{ config, component, want string }{
		{"", "c <MagicComponent> </MagicComponent>", `cannot read the model "m": component "c": line 7: unknown component type "<MagicComponent>"`},
		{"", "c <TanhComponent> <Dim> 3 <Magic> 1 </TanhComponent>", `unexpected "<Magic>" in a TanhComponent`},
		{"", "c <TanhComponent> </TanhComponent>", "<Dim> is missing"},
		{"", "c <TanhComponent> <Dim> -1 </TanhComponent>", "<Dim> is -1"},
		{"", "c <AffineComponent> <LinearParams> [ 1 2 ] <BiasParams> [ 1 2 ] </AffineComponent>", "<BiasParams> has 2 numbers, not 1"},
		{"", "c <PermuteComponent> <ColumnMap> [ 0 2 ] </PermuteComponent>", "not a permutation"},
		{"", "c <PnormComponent> <InputDim> 5 <OutputDim> 2 </PnormComponent>", "<InputDim> (5) is not a multiple of <OutputDim> (2)"},
		{"", "c" + strings.Repeat(" <CompositeComponent> <NumComponents> 1", 200), "nested more than 100 deep"},
		{"component-node name=n component=c input=a", tanh, `line 4: node n: its input has 2 columns, but the component "c" takes 3`},
		{"component-node name=n component=d input=a", tanh, `there is no component "d"`},
		{"input-node name=a dim=1", tanh, "two nodes are called a"},
		{"input-node name=n dim=1 size=2", tanh, "unexpected size="},
		{"dim-range-node name=n input-node=a dim-offset=1 dim=2", tanh, "columns 1 to 2 are not among the 2 of a"},
		{"output-node name=n input=n", tanh, `there is no node "n" to read`},
		{"output-node name=n input=Sum(a, Const(1, 3))", tanh, "the arguments of Sum differ in width"},
		{"output-node name=n input=Round(a, 0)", tanh, "expected an integer from 1"},
		{"output-node name=n input=Sum(Round(a, 1000), Round(a, 999))", tanh, "repeats only after more than"},
		{"output-node name=n input=" + strings.Repeat("IfDefined(", 200), tanh, "nested more than 100 deep"},
	} {
		if _, err := parseText(c.config, c.component); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got the error %v, want %s", err, c.want)
		}
	}
}

// lonelyComponents returns a model for each component of the test network.
func lonelyComponents(t testing.TB) (models []string) {
	const start = "<Nnet3>\ninput-node name=a dim=2\noutput-node name=output input=Sum(Round(a, 2), Offset(a, 1))\n\n<NumComponents> 1 <ComponentName>"
	for _, text := range strings.Split(string(testFile(t, "every.txt")), "<ComponentName>")[1:] {
		models = append(models, start+text+"</Nnet3>")
	}
	return models
}

// checkModelOrError reports whether the data is a model, which must then have a summary.
func checkModelOrError(t *testing.T, data []byte) bool {
	net, err := Parse("m", data)
	if err == nil && !strings.HasPrefix(net.Summary(), "num-parameters") {
		t.Errorf("%q has no summary", data)
	}
	return err == nil
}

func TestAnyFieldMayBeOddOrMissing(t *testing.T) {
	field, verdicts := regexp.MustCompile(`(<\w+>) +(\[[^\]]*\]|[^<\s]+)`), map[bool]int{}
	for _, text := range lonelyComponents(t) {
		for _, at := range field.FindAllStringSubmatchIndex(text, -1) {
			verdicts[checkModelOrError(t, []byte(text[:at[0]]+text[at[1]:]))]++
			odd := []string{"0", "-1", "7", "65536", "2147483647", "nan"}
			if text[at[4]] == '[' {
				odd = []string{"[ ]", "[ 1 ]", "[ 1 ; 2 ]", "[ -1 2147483647 ]", "[ 1,1 ]"}
			}
			for _, value := range odd {
				verdicts[checkModelOrError(t, []byte(text[:at[4]]+value+text[at[5]:]))]++
			}
		}
	}
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the changed models are all alike: %v", verdicts)
	}
}

func TestAnyByteMayBeDamaged(t *testing.T) {
	data, random := testFile(t, "every.mdl"), rand.New(rand.NewPCG(1, 2))
	for range 400 {
		damaged := slices.Clone(data)
		damaged[random.IntN(len(data))] = []byte{0, 4, 0x7f, 0xff}[random.IntN(4)]
		checkModelOrError(t, damaged)
	}
}

func FuzzModel(f *testing.F) {
	f.Add(testFile(f, "every.mdl"))
	for _, text := range lonelyComponents(f) { // changes to a short input go further
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkModelOrError(t, data) })
}
