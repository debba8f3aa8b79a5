package interp

import (
	"math"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// execute runs the instructions of the frame on top, from one on. It returns the result of that frame's call, or what
// follows an opStop.
//
// Each case is a quick way that applies to the commonest operands. With any others it falls out of the switch, having
// changed nothing. It is all one function because a call in Go costs as much as most cases do.
//
//nolint:gocyclo,cyclop,funlen,gocognit,maintidx // see above
func (t *thread) execute(f *frame, in *instruction) (value.Value, *instruction) {
	for r := f.registers(); ; {
		var holds bool
		x, y := r.at(in.a), r.at(in.b)
		switch in.op {
		case opGeneral:
		case opControl:
			in = in.control(f)
			continue
		case opMove:
			if x.IsDefined() {
				*r.at(in.result), in = *x, in.next
				continue
			}
		case opConvert:
			if in.declared.guard.Admits(*x) && x.IsDefined() && in.declared.isCurrent(f) {
				*r.at(in.result), in = *x, in.next
				continue
			}
		case opWiden:
			if x.IsScalar() {
				*r.at(in.result), in = *x, in.next
				continue
			}
		case opAdd:
			if x.IsInt() && y.IsInt() {
				*r.at(in.result), in = value.Int(x.Int()+y.Int()), in.next
				continue
			} else if x.IsString() && y.IsDefined() {
				text, err := t.joiner.Append(*x, *y)
				t.check(in.at, err)
				t.spend(&in.at, smallValue)
				*r.at(in.result), in = text, in.next
				continue
			}
			goto onScalars
		case opSub:
			if x.IsInt() && y.IsInt() {
				*r.at(in.result), in = value.Int(x.Int()-y.Int()), in.next
				continue
			}
			goto onScalars
		case opMul:
			if x.IsInt() && y.IsInt() {
				*r.at(in.result), in = value.Int(x.Int()*y.Int()), in.next
				continue
			}
			goto onScalars
		case opDiv:
			goto onScalars
		case opMod:
			if x.IsInt() && y.IsInt() && y.Int() > 0 {
				*r.at(in.result), in = value.Int(int(int32(x.Int())%int32(y.Int()))), in.next
				continue
			}
		case opEqual:
			switch {
			case x.IsInt() && y.IsInt():
				holds = x.Int() == y.Int()
			case x.IsString() && y.IsString():
				holds = x.SameText(*y)
			case y.IsNull() && x.IsDefined():
				holds = x.IsNull()
			default:
				goto onScalars
			}
			holds = holds == (in.wanted == equal)
			goto decided
		case opOrder:
			switch {
			case x.IsInt() && y.IsInt():
				holds = in.wanted.admits(x.Int(), y.Int())
			case x.IsString() && y.IsString():
				holds = in.wanted.admits(decisive(x.Text(), y.Text()))
			default:
				goto onScalars
			}
			goto decided
		case opTest:
			if x.IsInt() {
				holds = x.Int() != 0
				goto decided
			}
		case opShortcut:
			if x.IsDefined() && y.IsDefined() {
				if v := in.shortcut(t, in.call, *x, *y); v.IsDefined() {
					*r.at(in.result), in = v, in.next
					continue
				}
			}
		case opField:
			if o := x.Object(); in.field.has(o) || o != nil && in.field.find(o) >= 0 {
				*r.at(in.result), in = o.Values[in.field.index], in.next
				continue
			}
		case opSetField:
			if x.IsDefined() && y.IsDefined() {
				v := *x
				if o := y.Object(); in.field.has(o) && o.Class == nil && !v.IsShort() {
					o.Values[in.field.index] = v
				} else {
					v = in.field.write(t, *y, v)
				}
				if in.result != nowhere {
					*r.at(in.result) = v
				}
				in = in.next
				continue
			}
		case opItem:
			if i := y.Int(); y.IsInt() {
				if c := x.Cell(); c != nil && uint(i) < uint(len(c.Items)) {
					*r.at(in.result), in = c.Items[i], in.next
					continue
				} else if x.IsString() && uint(i) < uint(x.Characters()) {
					*r.at(in.result), in = x.Character(i), in.next
					continue
				} else if a := x.Array(); a != nil && uint(i) < uint(a.Len()) {
					*r.at(in.result), in = value.At(a, i), in.next
					continue
				}
			}
		case opSetItem:
			if i := r.at(in.c); i.IsInt() {
				if c := y.Cell(); c != nil && uint(i.Int()) < uint(len(c.Items)) && c.Elem.Kind == value.AnyType && x.IsDefined() && !x.IsShort() {
					c.Writable()[i.Int()], in = *x, in.next
					continue
				} else if a := y.Array(); a != nil && uint(i.Int()) < uint(a.Len()) && !y.IsShort() && storesPlainly(a, *x) {
					value.SetAt(a, i.Int(), *x)
					in = in.next
					continue
				}
			}
		case opElement:
			if position := positionIn(x.Array(), y, r.at(in.c)); position >= 0 {
				*r.at(in.result), in = value.At(x.Array(), position), in.next
				continue
			}
		case opSetElement:
			if position := positionIn(y.Array(), r.at(in.c), r.at(in.d)); position >= 0 && !y.IsShort() && storesPlainly(y.Array(), *x) {
				value.SetAt(y.Array(), position, *x)
				in = in.next
				continue
			}
		case opRange:
			if x.IsInt() && y.IsInt() {
				rest := &f.rounds[in.loop]
				rest.First, rest.Step, rest.Count, rest.Next, in = *x, value.Int(1), y.Int()-x.Int()+1, 0, in.next
				continue
			}
		case opRound:
			rest := &f.rounds[in.loop]
			if rest.Next >= rest.Count {
				in = in.jump
				continue
			}
			if x.Kind() != value.CellKind && t.due(in.site) {
				if next := f.offerLoop(in, rest); next != nil {
					in = next
					continue
				}
			}
			t.poll(&in.at)
			k := rest.Next
			switch rest.Next++; {
			case x.Cell() != nil:
				*r.at(in.result) = x.Cell().Items[k]
			case x.IsDefined():
				*r.at(in.result) = value.At(x.Array(), k)
			case rest.First.IsInt():
				*r.at(in.result) = value.Int(rest.First.Int() + k*rest.Step.Int())
			default:
				*r.at(in.result) = rest.At(k)
			}
			in = in.next
			continue
		case opLoop:
			if t.due(in.site) {
				if next := f.offerLoop(in, nil); next != nil {
					in = next
					continue
				}
			}
			t.poll(&in.at)
			in = in.next
			continue
		case opCall, opMethod:
			c, args, site := x.Closure(), in.operands[1:], in.call
			if in.op == opMethod {
				if o := x.Object(); in.field.lacks(o) {
					c, args, site = y.Closure(), in.operands, site.withSelf
				} else if c = nil; in.field.has(o) {
					c = o.Values[in.field.index].Closure()
				}
			}
			if c == nil {
				break
			}
			code := t.codeOf(c)
			if !code.takesDirectly(len(args)) {
				break
			}
			callee := code.newFrame()
			for i := range args {
				from := r.at(args[i].place)
				v := *from
				if !v.IsDefined() {
					v = args[i].missing(t)
				} else if args[i].place >= in.dead {
					*from = value.Value{}
				}
				*callee.at(place(i) * placeSize) = v
			}
			callee.back = in
			t.link(callee.withCaptures(c), site)
			if f, in = callee, code.entry.next; code.isPlain && !site.device && t.admits(f) && f.fitsPlainly() && t.skips(code.site) {
				t.top = f
			} else {
				in = t.begin(f)
			}
			r = f.registers()
			continue
		case opReturn:
			result, code, back, site := *x, f.code, f.back, f.from
			if !result.IsDefined() && code.Outputs != nil {
				f.outputs()
			}
			f.release()
			if t.top = f.caller; !code.isPlain {
				result = t.end(code, site, result)
			}
			if back == nil {
				return result, nil
			}
			if back.single && !isSingle(result) {
				result = t.single(back.node, result)
			}
			f = t.top
			if r, in = f.registers(), back.next; back.result != nowhere {
				*r.at(back.result) = result
			}
			continue
		case opStop:
			return *x, in.next
		}
		in = f.perform(in)
		continue

	onScalars:
		{
			a, isReal := t.real(*x)
			b, alsoReal := t.real(*y)
			if isReal && alsoReal && in.wanted != 0 {
				holds = in.wanted&orderOf(a, b) != 0
				goto decided
			}
			// A NaN is left to the general way, where a checked run sees it.
			if n := onReals(in.op, a, b); isReal && alsoReal && !math.IsNaN(n) {
				*r.at(in.result), in = value.Scalar(t.scalar, n), in.next
			} else {
				in = f.perform(in)
			}
			continue
		}

	decided:
		switch {
		case !in.branches:
			*r.at(in.result), in = value.Bool(holds), in.next
		case holds:
			in = in.next
		default:
			in = in.jump
		}
	}
}

// positionIn returns the position of an element of a mat, which may be nil, or -1 unless the indices are ints inside it.
func positionIn(a *array.Array, i, j *value.Value) int {
	if a != nil && i.IsInt() && j.IsInt() {
		if shape := a.Shape(); len(shape) == 2 && uint(i.Int()) < uint(shape[0]) && uint(j.Int()) < uint(shape[1]) {
			return i.Int()*shape[1] + j.Int()
		}
	}
	return -1
}
