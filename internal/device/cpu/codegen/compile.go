package codegen

import (
	"fmt"
	"slices"
	"sync"

	"github.com/blazar-lang/blazar/internal/device/cpu/exec"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
	"github.com/blazar-lang/blazar/internal/stage"
)

// maxFrameBytes keeps offsets in a frame far from overflowing. No stack is that large.
const maxFrameBytes = 1 << 29

// module is the state that the functions of a module share.
type module struct {
	target    Target
	machine   *Machine
	assembler *Assembler
	labels    map[*ir.Func]Label
	called    map[*ir.Func]bool
	slotBytes int
	exitSlots int
	notes     *notes // nil unless a listing is wanted
	*workspace
}

// workspace is the memory that one function after another is compiled in. Fresh memory would cost more than the
// work done in it.
type workspace struct {
	code  regalloc.Func
	facts []fact
	insts []Inst
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// Compile translates a machine-level module. The functions of the code are those of the module, in order.
func Compile(target Target, m *ir.Module) (*exec.Code, error) {
	return newModule(target).compile(m)
}

func newModule(target Target) *module {
	return &module{
		target: target, machine: target.Machine(),
		assembler: &Assembler{target: target, pool: &pool{numbers: map[string]int{}}},
		labels:    map[*ir.Func]Label{}, called: map[*ir.Func]bool{},
	}
}

func (m *module) compile(program *ir.Module) (*exec.Code, error) {
	m.workspace = workspaces.Get().(*workspace)
	defer workspaces.Put(m.workspace)
	a := m.assembler
	a.interrupted = a.NewLabel()
	for _, f := range program.Funcs {
		m.labels[f] = a.NewLabel()
		for v := range f.Body.All() {
			if v.Op == ir.OpCall {
				m.called[v.Callee()] = true
			}
		}
	}
	entries := make([]Label, len(program.Funcs))
	for i, f := range program.Funcs {
		err := stage.Protect(func() (err error) {
			entries[i], err = m.compileFunc(i, f)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("in code generation, function %s: %w", f.Name, err)
		}
	}
	m.abandon(a.interrupted, "interrupted", exec.StatusInterrupted)
	m.name(a.newBoundLabel(), endOfCode)
	a.appendPool()

	code := &exec.Code{Bytes: a.finish(), Slots: m.exitSlots}
	for i, f := range program.Funcs {
		entry := -1
		if !passesVectors(f) {
			entry = a.labels[entries[i]]
		}
		code.Funcs = append(code.Funcs, exec.Func{Name: f.Name, Site: f.Site, Entry: entry, Params: len(f.Body.Params), Results: len(f.Results)})
	}
	return code, nil
}

// compileFunc assembles a function, and returns the label at which Go calls it.
func (m *module) compileFunc(index int, f *ir.Func) (Label, error) {
	entry, l := m.labels[f], m.lowerFunc(f)
	switch {
	case m.slotBytes > 8*exec.MaxSlots:
		return 0, fmt.Errorf("a call in %s passes more than %d values", f.Name, exec.MaxSlots)
	case l.locals > maxFrameBytes:
		return 0, fmt.Errorf("the local arrays of %s take more than %d MB", f.Name, maxFrameBytes>>20)
	}
	m.assembler.overflow = m.assembler.NewLabel()
	m.assemble(l, entry, f.Name)
	if m.called[f] && !passesVectors(f) {
		entry = m.assembler.NewLabel()
		m.assemble(m.lowerEntry(f), entry, f.Name+".entry")
	}
	m.abandon(m.assembler.overflow, f.Name+".overflow", exec.StatusOverflow-index)
	return entry, nil
}

func passesVectors(f *ir.Func) bool {
	return slices.ContainsFunc(append(ir.TypesOf(f.Body.Params), f.Results...), ir.Type.IsVector)
}

// abandon assembles code that leaves to Go with a status after which it is not resumed.
func (m *module) abandon(at Label, name string, status int) {
	m.assembler.Bind(at)
	m.name(at, name)
	// The stack pointer may be past its limit. The context is at the top of the stack.
	m.target.Encode(m.assembler, &Inst{Op: LoadAddress, Size: 8, Dst: m.machine.Stack, Mem: Address{Base: m.machine.Context}})
	m.target.Encode(m.assembler, &Inst{Op: regalloc.Leave, Imm: int64(status)})
}

// originOf returns the Inst.Origin for a site.
func (m *module) originOf(site *source.Site) int32 {
	if m.notes == nil || site == nil {
		return 0
	}
	m.notes.sites = append(m.notes.sites, site)
	return int32(len(m.notes.sites))
}
