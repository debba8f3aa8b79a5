package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/array"
	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/quasar/numeric"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// hostResult says what a function that stays with the interpreter gives.
type hostResult uint8

const (
	givesNothing hostResult = iota + 1
	givesFigure             // which the program must ignore; event handlers may run meanwhile
	givesScalar
	givesString
	givesAlike   // an array of the first argument's type and size
	givesComplex // the same size
	givesReal
	givesBlock // ints, as many as the last argument has
)

// hostFunctions lists the built-in functions that compiled code calls through a service. None changes its arguments.
var hostFunctions = map[string]hostResult{
	"print": givesNothing, "disp": givesNothing, "printf": givesNothing, "tic": givesNothing, "imwrite": givesNothing,
	"title": givesNothing, "xlabel": givesNothing, "ylabel": givesNothing, "legend": givesNothing,
	"xlim": givesNothing, "ylim": givesNothing, "sync_framerate": givesNothing, "progress": givesNothing, "subplot": givesNothing,
	"imshow": givesFigure, "hdr_imshow": givesFigure, "plot": givesFigure, "scatter": givesFigure, "pause": givesFigure,
	"toc": givesScalar, "sprintf": givesString, "strcat": givesString, "sort": givesAlike,
	"fft1": givesComplex, "fft2": givesComplex, "fft3": givesComplex,
	"ifft1": givesComplex, "ifft2": givesComplex, "ifft3": givesComplex,
	"irealfft1": givesReal, "irealfft2": givesReal, "irealfft3": givesReal,
	"max_block_size": givesBlock, "opt_block_size": givesBlock,
}

// ShowsFigure reports whether a built-in function does its job even if the handle that it gives is ignored.
func ShowsFigure(name string) bool { return hostFunctions[name] == givesFigure }

func (l *lowerer) callHost(fn *value.Builtin, args []symbol) symbol {
	gives, unused := hostFunctions[fn.Name], l.discarded == l.node
	if gives == givesBlock {
		args = args[len(args)-1:] // the kernel plays no part
	}
	if values, ok := l.constants(args); ok && (gives == givesString || gives == givesAlike || gives == givesBlock) {
		result, err := fn.Call(l.Thread, values)
		l.must(err)
		return l.fromValue(result)
	}
	if fn.Name == "tic" || fn.Name == "toc" {
		l.noteStore(clock)
	}
	switch {
	case gives == givesNothing, gives == givesFigure && unused:
		l.servesEvents = l.servesEvents || gives == givesFigure
		return l.service(args, nil, fn.Call)
	case gives == givesScalar:
		return l.service(args, &Form{Kind: NumberForm, Elem: l.Scalar}, fn.Call)
	case gives == givesString:
		return l.textService(args, &Form{Kind: OpaqueForm}, fn.Call)
	case gives == givesBlock:
		shape := []int{1, len(l.dims(fn.Name+": ", args))}
		return l.unshared(l.service(args, &Form{Kind: SmallForm, Elem: array.Int32, Shape: shape, Short: true}, fn.Call))
	case gives >= givesAlike:
		h := *l.numericArgument(fn.Name, args[0]).header()
		h.elem, h.steps = map[hostResult]array.Elem{givesAlike: h.elem, givesComplex: value.ComplexOf(l.Scalar), givesReal: l.Scalar}[gives], nil
		return &dense{h, l.service(args, arrayForm(&h), fn.Call).(*dense).buffer}
	}
	l.refuse("it calls %s, which only the interpreter can", fn.Name)
	return nil
}

// constants returns the values of symbols that are all known outright.
func (l *lowerer) constants(symbols []symbol) ([]value.Value, bool) {
	values := make([]value.Value, len(symbols))
	for i, s := range symbols {
		switch s := s.(type) {
		case constant:
			values[i] = s.Value
		case number:
			n, ok := s.Constant()
			if values[i] = value.OfNumber(n); !ok {
				return nil, false
			}
		case *small:
			shape, _ := constantShape(s.extents)
			a, err := array.New(s.elem, shape...)
			items, ok := l.constants(mapped(s.items, func(n number) symbol { return n }))
			if values[i] = value.OfArray(a); !ok || err != nil {
				return nil, false
			}
			for k, item := range items {
				value.SetAt(a, k, item)
			}
		default:
			return nil, false
		}
	}
	return values, true
}

// fromValue returns a result that was computed during translation.
func (l *lowerer) fromValue(v value.Value) symbol {
	a := v.Array()
	if a == nil {
		return l.known(v, "")
	}
	items := make([]number, a.Len())
	for i := range items {
		items[i] = numeric.Const(l.b, numeric.Load(a, i))
	}
	return l.newSmall(arrayHeader{elem: a.Elem(), extents: l.ints(a.Shape())}, items)
}

// service has the interpreter call a function. The loops around it run in order.
func (l *lowerer) service(args []symbol, result *Form, call func(value.Thread, []value.Value) (value.Value, error)) symbol {
	if l.parallel != nil {
		l.revise(&l.parallel.inOrder)
	}
	s := Service{Site: l.b.Site, Call: call, Result: result}
	var leaves []*ir.Value
	for _, arg := range args {
		form := l.formForHost(arg)
		if form.Layout != nil || form.Kind == InputForm && !form.isString() {
			l.refuse("it hands %s to the interpreter", form) // which may be out of date until the region ends
		}
		s.Args, leaves = append(s.Args, form), append(leaves, l.allLeavesOf(arg, form)...)
	}
	l.calling.Services = append(l.calling.Services, s)
	if result == nil {
		result = &Form{}
	}
	results := l.b.Service(len(l.calling.Services)-1, result.Leaves(), leaves...)
	return l.rebuild(result, &results, nil)
}

func (l *lowerer) textService(args []symbol, result *Form, call func(value.Thread, []value.Value) (value.Value, error)) symbol {
	if result.Kind == OpaqueForm {
		l.pileText()
	}
	s := l.service(args, result, call)
	l.calling.Services[len(l.calling.Services)-1].Text = true
	return s
}

// joinText returns the printed forms of values as one string.
func (l *lowerer) joinText(parts []symbol) symbol {
	return l.callHost(l.global("strcat").(constant).Function().(*value.Builtin), parts)
}

// compareText returns -1, 0 or 1.
func (l *lowerer) compareText(x, y symbol) symbol {
	compare := func(_ value.Thread, args []value.Value) (value.Value, error) {
		return value.Int(cmp.Compare(args[0].Text(), args[1].Text())), nil
	}
	if values, ok := l.constants([]symbol{x, y}); ok {
		return l.int(strings.Compare(values[0].Text(), values[1].Text()))
	}
	return l.textService([]symbol{x, y}, &Form{Kind: NumberForm, Elem: array.Int32}, compare)
}

// handleOf returns the number by which the program's caller knows a string.
func (l *lowerer) handleOf(s symbol) *ir.Value {
	switch s := s.(type) {
	case opaque:
		return s.handle
	case constant:
		if !slices.Contains(l.calling.Constants, s.Value) {
			l.calling.Constants = append(l.calling.Constants, s.Value)
		}
		return l.b.Int(slices.Index(l.calling.Constants, s.Value))
	default:
		return l.b.Int(-1 - s.(*Input).Position)
	}
}
