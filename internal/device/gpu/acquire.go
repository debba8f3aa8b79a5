package gpu

import (
	"slices"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/device/cpu"
	"github.com/blazar-lang/blazar/internal/device/gpu/mapping"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/opt"
)

// acquirer knows which buffers host code must acquire.
type acquirer struct {
	// leaves has the allocations that may get to the GPU: those that a kernel takes, or that are more than indexed.
	leaves map[*ir.Value]bool
	// calleesResolve says that a call may reach any buffer that has a handle.
	calleesResolve bool

	// held has the buffers that have been acquired in the current block since the last launch, and whether for writing.
	current *ir.Block
	held    map[*ir.Value]bool
}

func newAcquirer(m *ir.Module, kernels map[*ir.Value]*mapping.Mapped) acquirer {
	a := acquirer{leaves: map[*ir.Value]bool{}, held: map[*ir.Value]bool{}}
	a.calleesResolve = slices.ContainsFunc(m.Funcs[1:], func(f *ir.Func) bool { return opt.Contains(f, ir.OpResolve) })
	for v := range m.Funcs[0].Body.All() {
		args := v.Args
		if kernel := kernels[v]; kernel != nil {
			args = kernel.Args
		}
		for _, arg := range args {
			if arg.Op == ir.OpAlloc && v.Op != ir.OpView {
				a.leaves[arg] = true
			}
		}
	}
	return a
}

func (a *acquirer) enter(block *ir.Block) {
	a.current = block
	clear(a.held)
}

func (a *acquirer) mayLeave(buffer *ir.Value) bool {
	return buffer.IsBuffer() && !buffer.IsConst() && (buffer.Op != ir.OpAlloc || a.leaves[buffer])
}

// whileCopies emits exits that matter only once some array has been on a GPU.
func (o *offloader) whileCopies(body func()) {
	o.IfRare(o.hasCopies(), func() []*ir.Value { body(); return nil }, nil)
}

// copyForHost copies an operation that has no launch in it, with the exits that its memory needs.
func (o *offloader) copyForHost(v *ir.Value) {
	isElement := (v.Op == ir.OpLoad || v.Op == ir.OpStore) && o.mayLeave(v.Buffer()) && !isSmall(v.View())
	switch {
	case isElement && v.Op == ir.OpLoad:
		o.moveElement(exitFetch, v)
	case isElement:
		defer o.moveElement(exitSend, v)
	case v.Op == ir.OpAlloc && v.Int == 0 && o.leaves[v]: // the contents of a zeroed one matter
		defer o.When(o.Or(o.Bool(!o.auto), o.hasCopies()), func() { cpu.LeaveToGuest(o.Builder, exitFresh, nil, o.Map(v)) })
	case v.IsAccess(), len(v.Blocks) > 0, v.Op == ir.OpCall, v.Op == ir.OpHandle:
		o.acquireFor([]*ir.Value{v}, func(buffer *ir.Value) bool { return buffer.Block.Encloses(v.Block) })
	}
	o.plainly(func() { o.Copy(v) })
}

func isSmall(view *ir.Value) bool {
	bytes := int64(view.Type.Elem.Size())
	for _, extent := range view.Extents() {
		bytes = min(bytes*max(extent.Range.Max, 1), smallBytes+1)
	}
	return bytes <= smallBytes
}

// moveElement spares a large array the trip for the sake of one element.
func (o *offloader) moveElement(exit int, access *ir.Value) {
	if written, isHeld := o.held[access.Buffer()]; isHeld && (written || access.Op == ir.OpLoad) {
		return
	}
	place, offset := o.MapPlace(access), o.Int(0)
	for d, index := range place.Indices {
		offset = o.Add(o.Mul(offset, place.View.Extents()[d]), index)
	}
	o.whileCopies(func() {
		o.When(place.Valid, func() {
			cpu.LeaveToGuest(o.Builder, exit, nil, place.View.Args[0], offset, o.Int(place.View.Type.Elem.Size()))
		})
	})
}

// acquireFor acquires what some operations may touch, among the buffers that exist before them. Any other is new, comes
// from a service or a handle, or is one of those under another name.
func (o *offloader) acquireFor(operations []*ir.Value, exists func(buffer *ir.Value) bool) {
	var buffers []*ir.Value
	resolves := false
	need := func(buffer *ir.Value, writes bool) {
		written, isHeld := o.held[buffer]
		if o.mayLeave(buffer) && exists(buffer) && (!isHeld || writes && !written) {
			if o.held[buffer] = writes; !slices.Contains(buffers, buffer) {
				buffers = append(buffers, buffer)
			}
		}
	}
	// A buffer that is passed on may be touched under another name.
	var passed []*ir.Value
	hasAliases := false
	note := func(v *ir.Value) {
		resolves = resolves || v.Op == ir.OpResolve || v.Op == ir.OpCall && o.calleesResolve
		if v.IsAccess() {
			need(v.Buffer(), v.Op != ir.OpLoad)
			hasAliases = hasAliases || !exists(v.Buffer()) && v.Buffer().Op != ir.OpAlloc
		} else if v.Op != ir.OpView && v.Op != ir.OpService {
			passed, hasAliases = append(passed, v.Args...), hasAliases || v.Op == ir.OpCall || v.Op == ir.OpHandle
		}
	}
	for _, v := range operations {
		note(v)
		for _, block := range v.Blocks {
			for inner := range block.All() {
				note(inner)
			}
		}
	}
	for i := 0; hasAliases && i < len(passed); i++ {
		need(passed[i], true)
	}
	if buffers == nil && !resolves {
		return
	}
	o.whileCopies(func() {
		for _, buffer := range buffers {
			cpu.LeaveToGuest(o.Builder, exitAcquire, nil, o.Map(buffer), o.Int(int(accessFor(o.held[buffer]))))
		}
		if resolves {
			cpu.LeaveToGuest(o.Builder, exitHandles, nil)
		}
	})
}

func accessFor(writes bool) array.Access {
	if writes {
		return array.ForWrite
	}
	return array.ForRead
}
