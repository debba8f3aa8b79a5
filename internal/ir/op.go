package ir

// Op is what a Value computes. Each comment gives the operands, then the use of Int, Aux and Blocks.
type Op uint8

// Operations without a place in a block's list.
const (
	OpInvalid Op = iota
	OpParam      // a block's parameter; on a value that a parallel loop carries, Int is the Op that reduces it
	OpResult     // one result of Owner

	// Terminators, held in Block.End.

	OpYield       // values: the owner's results, the next iteration's carried values, or the function's results
	OpBreak       // values: leaves the enclosing scope Owner with these results
	OpUnreachable // control never gets here

	// Pure operations. On vectors they work lane by lane. Integers wrap, floats follow IEEE 754.

	OpConst     // Int: the bits (see Bits), in every lane; of buffer type, an empty buffer
	OpAdd       // x, y
	OpSub       // x, y
	OpMul       // x, y
	OpDiv       // x, y; integers truncate, and x/0 is 0
	OpRem       // x, y: integers, with the sign of x; x%0 is 0
	OpMulHigh   // x, y: the upper half of the signed product of two i32
	OpNeg       // x
	OpAbs       // x
	OpMin       // x, y: x if y is NaN or x < y, else y
	OpMax       // x, y: x if y is NaN or x > y, else y
	OpLesser    // x, y: floats; x if x < y, else y
	OpGreater   // x, y: floats; x if x > y, else y
	OpFMA       // x, y, z: x*y + z, rounded once
	OpSqrt      // x
	OpFloor     // x
	OpCeil      // x
	OpTrunc     // x
	OpRoundEven // x
	OpAnd       // x, y: integers or truth values
	OpOr        // x, y
	OpXor       // x, y
	OpNot       // x
	OpShl       // x, n: n has x's type and is taken modulo the width
	OpShr       // x, n: keeps the sign
	OpShrU      // x, n: shifts zeros in
	OpEq        // x, y: numbers
	OpNe        // x, y: true if either is NaN
	OpLt        // x, y
	OpLe        // x, y
	OpWithin    // i, n: 0 <= i < n for an i32 n that is not negative; an unsigned comparison
	OpSelect    // condition, x, y; a scalar condition may select between vectors
	OpConvert   // x: between number types; float to integer truncates and saturates, and NaN gives 0
	OpBitcast   // x: between an integer and a float of its width; at machine level also buffers and i64
	OpMirror    // i, n: m = |i| mod 2n, then m if m < n, else 2n-1-m; 0 if n <= 0
	OpWrap      // i, n: i modulo n, in [0, n); 0 if n <= 0
	OpMath      // x or x, y; Int: a MathFunc
	OpView      // buffer, extents: their product fits the buffer wherever the operands exist (see OpPin)

	// Operations that stay in place.

	OpPin     // x: the same value, which keeps what depends on it inside the current block
	OpVar     // a variable of the value's Type, zero whenever this runs; the first pass removes variables
	OpGet     // variable
	OpSet     // variable, value
	OpAlloc   // extents: a new buffer, or the allocator's failure; Int: 1 if it must be zeroed
	OpLoad    // view, predicate, indices: 0 if the predicate is false
	OpStore   // view, predicate, indices, value: a narrow element takes the low bits
	OpAtomic  // view, predicate, indices; a block that computes the new value from the old; Int: a Sharing; result: the new, or 0
	OpHandle  // buffer: its Storage.Address as an i64; the buffer then outlives the call
	OpResolve // i64: the buffer of a handle, which may alias any other
	OpCheck   // condition, numbers: fails unless it holds; Aux: the []string pieces of text around the numbers
	OpBarrier // waits for the unfinished iterations of the enclosing Threads loop
	OpCount   // one more call of the function at its site, for a profile; the front end removes these
	OpCall    // arguments; Aux: the *Func; results
	OpService // arguments; Int: which service of the caller; Aux: Lookup{}, if it is one; results. Never inside a parallel loop.

	// Constructs.

	OpIf    // condition; blocks: then, else; Int: 1 if it is rarely true; results
	OpFor   // lo, hi, initial values; block(i, carried) for lo <= i < hi; Int: a Schedule; results: the last carried
	OpLoop  // initial values; block(carried), repeated until a break leaves it; no results
	OpScope // block; results: what it yields, or what a break gives

	// Machine level, pure. A buffer is an address here.

	OpLanes    // Aux: []Bits, one for each lane of a vector of numbers or a mask
	OpSplat    // x in every lane; a Bool gives a mask
	OpPack     // one number for each lane
	OpExtract  // vector of numbers; Int: the lane
	OpShuffle  // x, y: numbers or masks; Aux: []int, for each lane its source among x's lanes, then y's; -1 for any
	OpWiden    // x: converts its lower (Int 0) or upper (Int 1) half to 64-bit lanes: i32 to i64 or f64, f32 to f64, m32 to m64
	OpNarrow   // x, y: converts both to 32-bit lanes, x's first: i64 to i32, f64 to f32 or i32, m64 to m32
	OpMaskBits // mask: an i32 with bit k set for a true lane k
	OpAny      // mask
	OpAll      // mask
	OpLowBit   // i32: the position of the lowest set bit; unspecified for 0
	OpOffset   // buffer, i64: the address that many elements further
	OpProbe    // the buffer of i64 in which the thread tells a profiler where it is

	// Machine level, in place. An access starts at element index+Int of the buffer, where index is an i64;
	// a vector is consecutive elements, and lanes that a mask turns off read 0 and touch no memory.

	OpRead        // buffer, index, optional mask; Aux: Packed, if any
	OpWrite       // buffer, index, value, optional mask; Aux: Streaming{} for an aligned write past the cache, or Packed
	OpGather      // buffer, vector of i32 indices, mask; 64-bit elements use the half of the indices that Int names
	OpAtomicAdd   // buffer, index, value: 32-bit or 64-bit integers; gives the old value
	OpCompareSwap // buffer, index, old, new: any element, compared as bits; gives whether it stored
	OpPrefetch    // buffer, index: a hint that the element will be read; it need not exist
	OpFence       // orders streaming writes before what follows
	OpStack       // a buffer of Int bytes in the frame, aligned for vectors
	OpPoll        // abandons the call if the thread has been interrupted
	OpExit        // scalar arguments: leaves to Go with the code Int, and resumes with results unless Go abandons the call

	opCount
)

// Lookup marks an OpService that touches no array, and gives tables that depend only on its i32 arguments and are
// never written. It accepts 0 for any argument that is not a constant.
type Lookup struct{}

// Streaming marks an OpWrite that bypasses the cache.
type Streaming struct{}

// Packed marks an unmasked OpRead or OpWrite of narrow elements, of which each i32 lane holds several: so many
// bytes of memory in its low bytes, and when read, zeros above.
type Packed int

type opTraits uint8

const (
	pure opTraits = 1 << iota
	commutative
	compares
	effect // must run even if nothing uses its result
)

var ops = [opCount]struct {
	name   string
	traits opTraits
}{
	OpInvalid: {"invalid", 0}, OpParam: {"param", 0}, OpResult: {"result", 0},
	OpYield: {"yield", 0}, OpBreak: {"break", effect}, OpUnreachable: {"unreachable", 0},

	OpConst: {"const", pure}, OpAdd: {"add", pure | commutative}, OpSub: {"sub", pure},
	OpMul: {"mul", pure | commutative}, OpDiv: {"div", pure}, OpRem: {"rem", pure},
	OpMulHigh: {"mulhigh", pure | commutative}, OpNeg: {"neg", pure}, OpAbs: {"abs", pure},
	OpMin: {"min", pure}, OpMax: {"max", pure}, OpLesser: {"lesser", pure}, OpGreater: {"greater", pure},
	OpFMA: {"fma", pure}, OpSqrt: {"sqrt", pure}, OpFloor: {"floor", pure}, OpCeil: {"ceil", pure},
	OpTrunc: {"trunc", pure}, OpRoundEven: {"roundeven", pure},
	OpAnd: {"and", pure | commutative}, OpOr: {"or", pure | commutative}, OpXor: {"xor", pure | commutative},
	OpNot: {"not", pure}, OpShl: {"shl", pure}, OpShr: {"shr", pure}, OpShrU: {"shru", pure},
	OpEq: {"eq", pure | commutative | compares}, OpNe: {"ne", pure | commutative | compares},
	OpLt: {"lt", pure | compares}, OpLe: {"le", pure | compares}, OpWithin: {"within", pure | compares},
	OpSelect: {"select", pure}, OpConvert: {"convert", pure}, OpBitcast: {"bitcast", pure},
	OpMirror: {"mirror", pure}, OpWrap: {"wrap", pure}, OpMath: {"math", pure}, OpView: {"view", pure},

	OpPin: {"pin", 0}, OpVar: {"var", 0}, OpGet: {"get", 0}, OpSet: {"set", effect},
	OpAlloc: {"alloc", 0}, OpLoad: {"load", 0}, OpStore: {"store", effect}, OpAtomic: {"atomic", effect},
	OpHandle: {"handle", 0}, OpResolve: {"resolve", 0}, OpCheck: {"check", effect},
	OpBarrier: {"barrier", effect}, OpCount: {"count", effect}, OpCall: {"call", effect}, OpService: {"service", effect},

	OpIf: {"if", 0}, OpFor: {"for", 0}, OpLoop: {"loop", effect}, OpScope: {"scope", 0},

	OpLanes: {"lanes", pure}, OpSplat: {"splat", pure}, OpPack: {"pack", pure}, OpExtract: {"extract", pure},
	OpShuffle: {"shuffle", pure}, OpWiden: {"widen", pure}, OpNarrow: {"narrow", pure},
	OpMaskBits: {"maskbits", pure}, OpAny: {"any", pure}, OpAll: {"all", pure}, OpLowBit: {"lowbit", pure},
	OpOffset: {"offset", pure}, OpProbe: {"probe", pure},

	OpRead: {"read", 0}, OpWrite: {"write", effect}, OpGather: {"gather", 0},
	OpAtomicAdd: {"atomicadd", effect}, OpCompareSwap: {"compareswap", effect}, OpFence: {"fence", effect},
	OpPrefetch: {"prefetch", effect},
	OpStack:    {"stack", 0}, OpPoll: {"poll", effect}, OpExit: {"exit", effect},
}

func (op Op) String() string { return ops[op].name }

// IsPure reports whether op depends on its operands alone and can run anywhere.
func (op Op) IsPure() bool { return ops[op].traits&pure != 0 }

// IsComparison reports whether op gives a truth value from two numbers.
func (op Op) IsComparison() bool { return ops[op].traits&compares != 0 }

// IsCommutative reports whether op's two operands may be exchanged.
func (op Op) IsCommutative() bool { return ops[op].traits&commutative != 0 }

// HasEffect reports whether op must run even if nothing uses its result.
func (op Op) HasEffect() bool { return ops[op].traits&effect != 0 }

// IsMachineLevel reports whether op belongs to the CPU device.
func (op Op) IsMachineLevel() bool { return op >= OpLanes }

// Schedule says in what order the iterations of a `for` may run.
type Schedule uint8

// The schedules. However a loop runs, it fails as its lowest failing iteration does.
const (
	// Auto runs in order, until a pass proves that the order does not matter.
	Auto Schedule = iota
	// Serial always runs in order.
	Serial
	// Parallel promises that iterations meet in memory only through atomics.
	Parallel
	// Threads is Parallel for the threads of one block, which may also meet at barriers. It carries no values.
	Threads
)

var scheduleNames = [...]string{"auto", "serial", "parallel", "threads"}

func (s Schedule) String() string { return scheduleNames[s] }

// Sharing says which threads may update the element of an atomic at the same time.
type Sharing uint8

// The kinds of sharing. They never change what an atomic computes.
const (
	// Shared is any threads, in any order.
	Shared Sharing = iota
	// Repeatable asks that floats be summed in an order that does not depend on the number of threads.
	Repeatable
	// Exclusive promises that there is no other thread, though there may be other lanes.
	Exclusive
)

// MathFunc is an elementary function of floats. Package kernel defines each one.
type MathFunc uint8

// The elementary functions. Those from Pow on take two operands.
const (
	Exp MathFunc = iota
	Exp2
	Log
	Log2
	Log10
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
	Erfinv
	Erfcinv
	Lgamma
	Gamma
	Pow
	Atan2
	Hypot
	Fmod

	MathFuncCount
)

var mathNames = [MathFuncCount]string{
	"exp", "exp2", "log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
	"asinh", "acosh", "atanh", "erf", "erfc", "erfinv", "erfcinv", "lgamma", "gamma", "pow", "atan2", "hypot", "fmod",
}

func (f MathFunc) String() string { return mathNames[f] }

// Arity returns the number of operands.
func (f MathFunc) Arity() int {
	if f >= Pow {
		return 2
	}
	return 1
}
