package mln

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/blazar-lang/blazar/internal/mln/plan"
	"github.com/blazar-lang/blazar/internal/source"
)

// text makes a request of lines that are separated by semicolons.
func text(model, evidence, queries string, options ...string) Request {
	lines := strings.NewReplacer("; ", "\n").Replace
	r := Request{Model: "m.mln", ModelText: lines(model), Evidence: "e.db", EvidenceText: lines(evidence) + "\n", Queries: queries}
	if err := r.Set(options); err != nil {
		panic(err)
	}
	return r
}

func answer(t *testing.T, r Runner, request Request) *Result {
	t.Helper()
	result, err := r.Run(t.Context(), request)
	if err != nil {
		t.Fatalf("%v\n%.500s", err, describe(request))
	}
	return result
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func TestAnswers(t *testing.T) {
	const ab, e = "d = {K}; A(d); B(d); C(d); ", math.E
	type want = map[string]float64
	for _, c := range []struct {
		Request
		want
	}{
		{text(ab+"1 A(K) v B(K)", "", "A"), want{"A(K)": 2 * e / (3*e + 1)}},
		{text(ab+"A(K) ^ B(K) v C(K).", "", "A"), want{"A(K)": 3. / 5}},
		{text(ab+"A(x) ^ B(x) v C(x).", "", "A", "grammar=standard"), want{"A(K)": 1}},
		{text(ab+"1 A(K)vB(K)", "!B(K).", ""), want{"A(K)": logistic(1), "C(K)": 0.5}},
		{text(ab+"1000 A(?x); -1e308 B(?x); -1e308 B(?x); 1.5e308 B(?x); 1 C(?x) ^ A(?x)", "", ""), want{"A(K)": 1, "B(K)": 0, "C(K)": logistic(1)}},
		{text(ab+"1e18 A(K) v B(K); 1 A(K) v !B(K)", "", "A"), want{"A(K)": 2 * e / (2*e + 1)}},
		{text(ab+"$a = 1+$ab; $a*2\tA(K); $ab = 7; $ab = 1", "", "A"), want{"A(K)": logistic(3)}},
		{text(ab+"log(1 / 2) A(K); -2**2+max(1,domSize(d),3) B(K); inf C(K)", "", ""), want{"A(K)": 1. / 3, "B(K)": logistic(-1), "C(K)": 1}},
		{text(ab+"1 /* a\n b */ A(K) // \" c", "", "A"), want{"A(K)": logistic(1)}},
		{text(`d = {"a,b"}; A(d); 1 A("a // b")`, "", "A"), want{`A("a // b")`: logistic(1), `A("a,b")`: 0.5}},
		{text("P(d); R(d); P(R(K)) = 0.3; 1 P(K); R(K).", "", "P,R"), want{"P(K)": logistic(1), "R(K)": 1}},
		{text("d = {}; e = {K}; A(d); B(e); 1 B(K) v EXIST ?x (A(?x))", "", "B"), want{"B(K)": logistic(1)}},
		{text("A(d); B(d); (EXIST ?x (A(?x))) ^ B(?x).", "d = {K, L}", "A(K),B(L)"), want{"A(K)": 2. / 3, "B(L)": 1}},
		{text("A(d!); B(d?)", "---; d = {K, L, M}; !A(M); ---", "A(K),B(K)"), want{"A(K)": 0.5, "B(K)": 0.25}},
		{text(ab+"1 *A(K) ^ B|C(K)", "!C(K)", "A,B"), want{"A(K)": 0.5, "B(K)": logistic(1)}},
		{text("A(d, d); #unique{+?b,+?a}; 1 A(+?a, +?b)", "d = {L, K}", "A(K,L),A(L,K)"), want{"A(K,L)": 0.5, "A(L,K)": logistic(1)}},
		{text(ab+"1 A(K) ^ B(K)", "Z(K)", "A", "cw", "ignore-unknown-preds"), want{"A(K)": 0.5}},
		{text(ab+"1 A(K); -1 B(K)", "", "A,B,A(K) ^ !B(K)", "map"), want{"A(K)": 1, "B(K)": 0, "A(K) ^ !B(K)": 1}},
		{text("A(d); B(e); 2 B(K) <=> EXIST ?x (A(?x))", constants("d", 12), "B"), want{"B(K)": (4095*e*e + 1) / (4096*e*e + 4096)}},
		{text(ab+"logx(0)/100*pow(2,log(9,3))+floor(pi)+min(e,0) A(K)", "", "A"), want{"A(K)": logistic(-1)}},
		{text("A(d)", "d = {K, L}", "EXIST ?x,?y (A(?x) ^ !A(?y)), A(K) ^ K =/= L, !(A(K) => A(L)) <=> A(K) v A(L)"), want{
			"(A(K) ^ !A(K)) v (A(K) ^ !A(L)) v (A(L) ^ !A(K)) v (A(L) ^ !A(L))": 0.5,
			"A(K) ^ (K=/=L)": 0.5, "(!(A(K) => A(L))) <=> A(K) v A(L)": 0.5,
		}},
	} {
		if err := compare(answer(t, runner(), c.Request), c.want); err != nil {
			t.Errorf("%v\n%s", err, describe(c.Request))
		}
	}
}

func constants(domain string, count int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint("P", i)
	}
	return domain + " = {" + strings.Join(names, ",") + "}"
}

func TestMessages(t *testing.T) {
	const ab = "A(d); B(d); "
	for _, c := range []struct {
		Request
		place, says string
	}{
		{text("A(d!)", "A(K); A(L)", ""), "e.db:2:", "contradictory evidence"},
		{text("A(d!)", "!A(K); !A(L)", ""), "e.db:2:", "contradictory evidence"},
		{text(ab, "A(K); !A(K)", ""), "e.db:2:", "contradicts the earlier"},
		{text(ab, "A(K); 0 A(K)", ""), "e.db:2:", "has a value already"},
		{text(ab+"A(?x) v B(?x).", "!A(K); !B(K)", ""), "m.mln:3:", "A(K) v B(K) is false"},
		{text(ab+"B(K) v A(K).; A(K) <=> B(K).; A(K) <=> !B(K).; B(L).", "", ""), "m.mln:5:", "m.mln:4:"},
		{text(ab+"A(K) <=> B(K).; A(K) <=> !B(K).", "", "", "method=gibbs"), "m.mln:4:", "unsatisfiable"},
		{text(ab+"1 C(K)", "", ""), "m.mln:3:3:", "C is not declared"},
		{text(ab, "C(K)", ""), "e.db:1:1:", "C is not declared"},
		{text(ab, "A(K)", "A,C"), "query:1:3:", "C is not declared"},
		{text(ab, "A(K)", "A(L)"), "query:1:3:", "no constant"},
		{text(ab, "", "A"), "query:1:1:", "no groundings"},
		{text(ab, "A(K)", "*A(K)"), "query:1:1:", "template"},
		{text(ab+"1 A(K, L)", "", ""), "m.mln:3:3:", "takes 1 argument, not 2"},
		{text(ab, "A(K, L)", ""), "e.db:1:1:", "takes 1 argument, not 2"},
		{text(ab+"A(?x) => B(?x)", "", ""), "m.mln:3:1:", "neither a weight"},
		{text(ab+"A(x)", "", "", "grammar=standard"), "m.mln:3:1:", "needs a weight"},
		{text(ab+"1 A(K).", "", ""), "m.mln:3:1:", "not both"},
		{text(ab+"1 A(?x)", "", "", "grammar=standard"), "m.mln:3:5:", "prac grammar"},
		{text(ab+"1 A(x) => B(x)", "A(K)", ""), "m.mln:3:5:", "--grammar standard"},
		{text(ab+"1 EXIST x (A(x))", "", ""), "m.mln:3:9:", "--grammar standard"},
		{text(ab, "A(k)", "", "grammar=standard"), "e.db:1:3:", "--grammar prac"},
		{text(ab+"1 A(K) => B(K) => A(L)", "", ""), "m.mln:3:3:", "does not chain"},
		{text(ab+"C(e); 1 A(?x) ^ C(?x)", "", ""), "m.mln:4:13:", "two domains"},
		{text(ab+"1 A(?x) ^ ?x = ?y", "", ""), "m.mln:3:16:", "no domain"},
		{text(ab+"count(A(x)|x) = 1.", "", "", "grammar=standard"), "m.mln:3:1:", "count constraints"},
		{text(ab+"__import__('os') A(K)", "", ""), "m.mln:3:1:", "bad weight"},
		{text(ab+"log(0) A(K)", "", ""), "m.mln:3:1:", "no finite value"},
		{text(ab+"-inf A(K)", "", ""), "m.mln:3:1:", "minus infinity"},
		{text(ab+"$a = $b; $b = $a; $a A(K)", "", ""), "m.mln:5:1:", "by itself"},
		{text(ab+"d = {1,...,3}", "", ""), "m.mln:3:8:", "no ranges"},
		{text(ab+"1 "+strings.Repeat("(", 1000), "", ""), "m.mln:3:", "nest"},
		{text(ab, "0.8 A(K)", ""), "e.db:1:1:", "--logic fuzzy"},
		{text(ab, "A(K) B(K)", ""), "e.db:1:6:", "end of the line"},
		{text(ab, "A(K); ---; B(K)", ""), "e.db:2:1:", "second database"},
		{text("#fuzzy; "+ab, "B(K)", "", "logic=fuzzy"), "m.mln:2:1:", "A(K) has no value"},
		{text("#fuzzy; "+ab+"A(K) v B(K).", "0.5 A(K)", "", "logic=fuzzy"), "m.mln:4:1:", "in between"},
		{text("A(d!)", "A(K)", "", "cw-preds=A"), "m.mln:1:1:", "cannot be closed"},
		{text("F(d, d); 1 F(?x,?y) ^ F(?y,?z) => F(?x,?z)", constants("d", 5000), "F(P0,P1)"), "m.mln:2:3:", "memory limit of 4 GiB"},
		{text("F(d, d); 1 EXIST ?y (F(?x,?y))", constants("d", 1000), "F(P0,P1)", "memory=64M"), "m.mln:2:3:", "memory limit of 64 MiB"},
		{text("F(d, d); 1 F(?x,?y) ^ F(?y,?z) => F(?x,?z)", constants("d", 9), "F"), "error: exact", "estimated cost is about"},
	} {
		result, err := runner().Run(t.Context(), c.Request)
		if err == nil {
			err = result.Warnings
		}
		if got := source.Render(err); !strings.HasPrefix(got, c.place) || !strings.Contains(got, c.says) {
			t.Errorf("want %s and %q, got\n%s\n%.300s", c.place, c.says, got, describe(c.Request))
		}
	}
}

func TestFilesAndProjects(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	write("in/main.mln", "\ufeff#include \"sub\\names.mln\"\r\n1 A(?x) ^ B(?x)\r\n")
	write("in/sub/names.mln", "#include \"a.mln\"\nB(d)")
	write("in/a.mln", "A(d)")
	write("a.mln", "not this one")
	write("in/main.db", "#include \"b.db\"")
	write("in/b.db", "B(K)")
	write("loop.mln", "A(d)\n#include \"in/back.mln\"")
	write("in/back.mln", "\n\n#include \"../loop.mln\"")
	var archive strings.Builder
	project := zip.NewWriter(&archive)
	for name, text := range map[string]string{
		"mlns/m.mln": "#include <n.mln>", "mlns/n.mln": "A(d)\nB(d)\nC(d)", "emlns/x.emln": "1 A(x) ^ B(x) v C(x)", "dbs/e.db": "B(K)",
		"query.conf": `{"mln": "m.mln", "db": "e.db", "emln": "x.emln", "use_emln": 1, "queries": "A", "grammar": "StandardGrammar", "cw": true, "cw_preds": [], "params": "exit()"}`,
	} {
		if member, err := project.Create(name); err != nil {
			t.Fatal(err)
		} else if _, err := member.Write([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if err := project.Close(); err != nil {
		t.Fatal(err)
	}
	write("p.pracmln", archive.String())

	for _, request := range []Request{
		{Model: "in/main.mln", Evidence: "in/main.db", Queries: "A"}, {Model: "p.pracmln"},
		{Model: "p.pracmln:m.mln", Extension: "p.pracmln:x.emln", Evidence: "p.pracmln:e.db", Queries: "A", Grammar: "standard"},
	} {
		if err := compare(answer(t, runner(), request), map[string]float64{"A(K)": logistic(1)}); err != nil {
			t.Errorf("%s: %v", request.Model, err)
		}
	}
	for model, want := range map[string]string{
		"loop.mln": "back.mln:3:1: error: the includes form a cycle", "p.pracmln:z.mln": `it has ["m.mln" "n.mln"]`, "a.mln.pracmln": "cannot read the project",
	} {
		if _, err := runner().Run(t.Context(), Request{Model: model}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", model, err, want)
		}
	}
}

// The tables here are large enough for the kernels with vectors and threads, and too large for the plain enumerator.
func TestMethodsAgreeOnLargerModels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	dense := func(scale float64) Request {
		model := "On(u); Tone(v, w!); w = {X, Y, Z}; On(U0) v On(U1) v !On(U5)."
		atom := func(i int) string {
			if i >= 15 {
				return fmt.Sprintf("Tone(V%d, %s)", i, pick(random, "X", "Y", "Z"))
			}
			return fmt.Sprintf("%sOn(U%d)", pick(random, "", "!"), i)
		}
		for i := range 17 {
			model += fmt.Sprintf("; %v %s v %s v %s", scale*random.NormFloat64(), atom(i), atom(random.IntN(17)), atom(random.IntN(17)))
			for j := range i {
				model += fmt.Sprintf("; %v %s ^ %s", scale*random.NormFloat64(), atom(i), atom(j))
			}
		}
		return text(model, "", "On,Tone,On(U1) ^ On(U9)")
	}
	social := text("S(p); V(p, c!); F(p, p); c = {X, Y}; 0.7 F(?x,?y) ^ S(?x) => S(?y); 0.4 F(?x,?y) ^ V(?x,?c) => V(?y,?c); F(?x,?y) => F(?y,?x).; "+
		"S(?x) => !V(?x,X).; 0.05 S(?x) ^ S(?y) ^ V(?z,Y); -1 F(?x,?y); -3 S(?x); 1 S(P3); 1 S(P4); -2 S(P5) ^ V(P5,Y)", constants("p", 9)+"; F(P0,P1); !S(P2)", "S,V,F,EXIST ?x (S(?x))")
	for _, request := range []Request{dense(0.5), dense(400), social} {
		for _, request.MostProbable = range []bool{false, request.ModelText != social.ModelText} {
			want := probabilities(answer(t, forcing(plan.JunctionTree, 0), request))
			for _, r := range []Runner{runner(), forcing(plan.JunctionTree, 1<<20), forcing(plan.Enumeration, 0), forcing(plan.Enumeration, 1<<17), forcing(plan.Counting, 0)} {
				if err := compare(answer(t, r, request), want); err != nil {
					t.Errorf("forcing %q in %v bytes: %v", r.force, r.tableMemory, err)
				}
			}
		}
	}
	if got := answer(t, runner(), social).Methods; !slices.Contains(got, "counting") {
		t.Errorf("interchangeable people are solved by %v", got)
	}
	one, seven := newRunner(1), newRunner(7)
	for _, request := range []Request{dense(0.5), text(social.ModelText, social.EvidenceText, "S", "method=mcsat", "steps=10")} {
		if !reflect.DeepEqual(answer(t, one, request).Answers, answer(t, seven, request).Answers) {
			t.Errorf("the answers of method %q depend on the number of threads", request.Method)
		}
	}
}

// A closed relation over 20,000 constants has 400 million atoms, so only a join finishes.
func TestLongChain(t *testing.T) {
	const length = 20_000
	var evidence strings.Builder
	for i := range length {
		fmt.Fprintf(&evidence, "Next(T%d, T%d)\n", i, i+1)
	}
	request := text("Next(t, t); On(t); 2 Next(?s,?t) => (On(?s) <=> On(?t)); 0 On(?s); 1 EXIST ?t (Next(?s,?t) ^ ?t = ?s)", evidence.String()+"On(T0)", "On(T3)", "cw", "memory=64M")
	if err := compare(answer(t, runner(), request), map[string]float64{"On(T3)": (1 + math.Pow(math.Tanh(1), 3)) / 2}); err != nil {
		t.Error(err)
	}
}

// The hard formulas leave two worlds for each of many pairs, and a long one asks for any true atom.
func TestSamplersCrossHardFormulas(t *testing.T) {
	request := text("A(d); B(d); A(?x) <=> B(?x).; EXIST ?x (A(?x)).; -3 A(?x); 1 EXIST ?x (!B(?x) ^ A(P0))", constants("d", 12), "A", "steps=300")
	want := probabilities(answer(t, runner(), request))
	for _, request.Method = range []string{"gibbs", "mcsat"} {
		result := answer(t, runner(), request)
		for _, a := range result.Answers {
			if math.Abs(a.Probability-want[a.Query]) > 5*a.Error || a.Error > 0.04 {
				t.Errorf("%s: %+v, want %v", request.Method, a, want[a.Query])
			}
		}
	}
}

func TestOutput(t *testing.T) {
	result := Result{Answers: []Answer{{`A("x")`, 0.25, 0.001}, {"-b(K,L)", 1, 0}}, Methods: []string{"gibbs"}, Sampled: true}
	var out strings.Builder
	if err := errors.Join(result.WriteText(&out, true), result.WriteCSV(&out)); err != nil {
		t.Fatal(err)
	}
	if want := `█████░░░░░░░░░░░░░░░ 0.250000000 A("x") ± 0.001000000
████████████████████ 1.000000000 -b(K,L) ± 0.000000000
query,probability,error
"A(""x"")",0.250000000,0.001000000
"'-b(K,L)",1.000000000,0.000000000
`; out.String() != want {
		t.Errorf("got\n%s", out.String())
	}
}

func FuzzRun(f *testing.F) {
	f.Add("d = {K, \"L\"}\nA(d)\nB(d, d!)\n$w = 1/3\n#unique{+?a,+?b}\n$w*log(2, 3) *A(+?a) => B(+?a, +?b)\n!(EXIST ?x (A|A(?x) ^ ?x =/= K)). /* c */", "!A(K).\n---", "A, B(K, ?y) v A(?y)", uint8(0))
	f.Add("#fuzzy\nF(d)\nA(d?)\nP(A(K)) = 0.5\n-2**-1 F(x) <=> (A(x) v A(K))", "0.5 F(K)\nd = {L}", "A", uint8(7))
	f.Fuzz(func(t *testing.T, model, evidence, queries string, options uint8) {
		if strings.Contains(model+evidence, "include") {
			t.Skip("it would read files")
		}
		request := Request{ModelText: model + "\n", EvidenceText: evidence, Queries: queries, Memory: 4 << 20, TimeLimit: 50 * time.Millisecond, Steps: 2, Chains: 2}
		for bit, option := range []string{"grammar=standard", "logic=fuzzy", "cw", "map", "method=mcsat"} {
			if options>>bit&1 == 0 {
				continue
			}
			if err := request.Set([]string{option}); err != nil {
				t.Fatal(err)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		result, err := runner().Run(ctx, request)
		if err != nil && strings.Contains(source.Render(err), "internal") && !strings.Contains(model+evidence+queries, "internal") {
			t.Fatal(err)
		}
		for _, a := range result.Answers {
			if math.IsNaN(a.Probability) || a.Probability < 0 || a.Probability > 1 {
				t.Fatalf("%+v", a)
			}
		}
	})
}
