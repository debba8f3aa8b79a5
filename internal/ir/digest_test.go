package ir_test

import (
	"reflect"
	"testing"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/ir/irtest"
	"github.com/blazar-lang/blazar/internal/source"
)

func digestOf(m *ir.Module) ir.Digest {
	digest, _ := m.Digest()
	return digest
}

func TestDigestNoticesEveryChange(t *testing.T) {
	changes := map[string]func(v *ir.Value){
		"operation": func(v *ir.Value) { v.Op = ir.OpInvalid },
		"type":      func(v *ir.Value) { v.Type.Elem++ },
		"immediate": func(v *ir.Value) { v.Int++ },
		"range":     func(v *ir.Value) { v.Range.Max-- },
		"text":      func(v *ir.Value) { v.Aux = []string{"other"} },
		"lanes":     func(v *ir.Value) { v.Aux = []ir.Bits{1} },
		"site":      func(v *ir.Value) { v.Site = &source.Site{Caller: &source.Site{Function: "other"}} },
		"operand":   func(v *ir.Value) { v.Args = append([]*ir.Value{v}, v.Args[min(1, len(v.Args)):]...) },
	}
	for seed := range uint64(3) {
		m := irtest.Generate(seed).Module
		original := digestOf(m)
		if digestOf(irtest.Generate(seed).Module) != original {
			t.Errorf("seed %d has two digests", seed)
		}
		for v := range m.Funcs[len(m.Funcs)-1].Body.All() {
			for name, change := range changes {
				saved := *v
				if change(v); digestOf(m) == original {
					t.Fatalf("seed %d: the %s of a %s is not covered", seed, name, saved.Op)
				}
				*v = saved
			}
		}
		for _, flag := range []*bool{&m.ExactFailures, &m.SealedServices, &m.ParamsSurvive, &m.Funcs[0].DisjointParams, &m.Funcs[0].Shared, &m.Funcs[0].Isolated} {
			if *flag = !*flag; digestOf(m) == original {
				t.Errorf("seed %d: a flag is not covered", seed)
			}
			*flag = !*flag
		}
	}
}

func TestDigestKnowsEveryField(t *testing.T) {
	for typ, want := range map[reflect.Type]int{
		reflect.TypeFor[ir.Module](): 4, reflect.TypeFor[ir.Func](): 8, reflect.TypeFor[ir.Block](): 6,
		reflect.TypeFor[ir.Value](): 12, reflect.TypeFor[ir.Type](): 3,
	} {
		if typ.NumField() != want {
			t.Errorf("%s has changed: unless Module.Digest covers what is new, the cache will give wrong code", typ)
		}
	}
}
