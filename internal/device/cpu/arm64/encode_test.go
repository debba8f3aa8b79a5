package arm64

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
)

// syntax has each row of forms as Arm's manual writes it, which is independent of the row's encoding.
//
// An operand is D for Dst, or A, B or C for a source, then a colon and a register: g is a general one of
// Inst.Size, f a float of that size, o a float of the other size, v a vector with lanes of that size, and e an
// element of it; w and x are themselves, and what starts with a digit is an arrangement. Braces name an entry
// of immediates. The loads and stores that take an address are tested with each shape of it instead.
var syntax = [firstSequence]string{
	add: "add D:g, A:g, B:g, lsl {shift}", sub: "sub D:g, A:g, B:g, lsl {shift}", subs: "subs D:g, A:g, B:g, lsl {shift}",
	and: "and D:g, A:g, B:g, lsl {shift}", ands: "ands D:g, A:g, B:g, lsl {shift}", bic: "bic D:g, A:g, B:g, lsl {shift}",
	orr: "orr D:g, A:g, B:g, lsl {shift}", orn: "orn D:g, A:g, B:g, lsl {shift}", eor: "eor D:g, A:g, B:g, lsl {shift}",
	addExtended: "add D:x, A:x, B:x, uxtx {scale}", subsExtended: "subs D:g, A:g, B:g, uxt{extension}",
	addImm: "add D:g, A:g, {imm12}", subImm: "sub D:g, A:g, {imm12}", addsImm: "adds D:g, A:g, {imm12}", subsImm: "subs D:g, A:g, {imm12}",
	andImm: "and D:g, A:g, {mask}", andsImm: "ands D:g, A:g, {mask}", orrImm: "orr D:g, A:g, {mask}", eorImm: "eor D:g, A:g, {mask}",
	movz: "movz D:g, {halfword}", movn: "movn D:g, {halfword}", movk: "movk D:g, {halfword}",
	lslImm: "lsl D:g, A:g, {shift}", lsrImm: "lsr D:g, A:g, {shift}", asrImm: "asr D:g, A:g, {shift}", sxtw: "sxtw D:x, A:w",
	lsl: "lsl D:g, A:g, B:g", lsr: "lsr D:g, A:g, B:g", asr: "asr D:g, A:g, B:g", sdiv: "sdiv D:g, A:g, B:g",
	madd: "madd D:g, A:g, B:g, C:g", msub: "msub D:g, A:g, B:g, C:g", smaddl: "smaddl D:x, A:w, B:w, C:x",
	rbit: "rbit D:g, A:g", clz: "clz D:g, A:g",
	csel: "csel D:g, A:g, B:g, {cond}", csinc: "csinc D:g, A:g, B:g, {cond}", csneg: "csneg D:g, A:g, B:g, {cond}",

	ldaxr: "ldaxr{narrow} D:g, [A:x]", stlxr: "stlxr{narrow} B:w, D:g, [A:x]", dmb: "dmb ishst",
	b: "b .+{far}", bl: "bl .+{far}", bCond: "b.{cond} .+{near}", cbnz: "cbnz D:w, .+{near}",
	blr: "blr A:x", ret: "ret", nop: "nop", brk: "brk 0",

	fadd: "fadd D:f, A:f, B:f", fsub: "fsub D:f, A:f, B:f", fmul: "fmul D:f, A:f, B:f", fdiv: "fdiv D:f, A:f, B:f",
	fmin: "fmin D:f, A:f, B:f", fmax: "fmax D:f, A:f, B:f", fminnm: "fminnm D:f, A:f, B:f", fmaxnm: "fmaxnm D:f, A:f, B:f",
	fabs: "fabs D:f, A:f", fneg: "fneg D:f, A:f", fsqrt: "fsqrt D:f, A:f",
	frintn: "frintn D:f, A:f", frintp: "frintp D:f, A:f", frintm: "frintm D:f, A:f", frintz: "frintz D:f, A:f",
	fmadd: "fmadd D:f, A:f, B:f, C:f", fmsub: "fmsub D:f, A:f, B:f, C:f",
	fnmadd: "fnmadd D:f, A:f, B:f, C:f", fnmsub: "fnmsub D:f, A:f, B:f, C:f",
	fcmp: "fcmp A:f, B:f", fcmpZero: "fcmp A:f, #0.0", fcsel: "fcsel D:f, A:f, B:f, {cond}", fcvt: "fcvt D:f, A:o",
	scvtfSingle: "scvtf D:s, A:g", scvtfDouble: "scvtf D:d, A:g", fcvtzsSingle: "fcvtzs D:g, A:s", fcvtzsDouble: "fcvtzs D:g, A:d",
	fmovToGeneral: "fmov D:g, A:f", fmovToVector: "fmov D:f, A:g",

	vfadd: "fadd D:v, A:v, B:v", vfsub: "fsub D:v, A:v, B:v", vfmul: "fmul D:v, A:v, B:v", vfdiv: "fdiv D:v, A:v, B:v",
	vfmin: "fmin D:v, A:v, B:v", vfmax: "fmax D:v, A:v, B:v", vfminnm: "fminnm D:v, A:v, B:v", vfmaxnm: "fmaxnm D:v, A:v, B:v",
	vfabs: "fabs D:v, A:v", vfneg: "fneg D:v, A:v", vfsqrt: "fsqrt D:v, A:v",
	vfrintn: "frintn D:v, A:v", vfrintp: "frintp D:v, A:v", vfrintm: "frintm D:v, A:v", vfrintz: "frintz D:v, A:v",
	vfmla: "fmla D:v, A:v, B:v", vfmls: "fmls D:v, A:v, B:v",
	vfmulScalar: "fmul D:v, A:v, B:e[0]", vfmlaScalar: "fmla D:v, A:v, B:e[0]", vfmlsScalar: "fmls D:v, A:v, B:e[0]",
	vfcmeq: "fcmeq D:v, A:v, B:v", vfcmge: "fcmge D:v, A:v, B:v", vfcmgt: "fcmgt D:v, A:v, B:v",
	vscvtf: "scvtf D:v, A:v", vfcvtzs: "fcvtzs D:v, A:v",
	vfcvtl: "fcvtl{half} D:2d, A:h", vfcvtn: "fcvtn D:2s, A:2d", vfcvtn2: "fcvtn2 D:4s, A:2d",

	vadd: "add D:v, A:v, B:v", vsub: "sub D:v, A:v, B:v", vmul: "mul D:4s, A:4s, B:4s",
	vmla: "mla D:4s, A:4s, B:4s", vmls: "mls D:4s, A:4s, B:4s", vsmull: "smull{half} D:2d, A:h, B:h",
	vneg: "neg D:v, A:v", vabs: "abs D:v, A:v", vsmin: "smin D:4s, A:4s, B:4s", vsmax: "smax D:4s, A:4s, B:4s",
	vuminp: "uminp D:4s, A:4s, B:4s", vumaxp: "umaxp D:4s, A:4s, B:4s", vaddv: "addv D:s, A:4s",
	vcmeq: "cmeq D:v, A:v, B:v", vcmge: "cmge D:v, A:v, B:v", vcmgt: "cmgt D:v, A:v, B:v", vcmhi: "cmhi D:v, A:v, B:v",
	vsshl: "sshl D:v, A:v, B:v", vushl: "ushl D:v, A:v, B:v",
	vshl: "shl D:v, A:v, {shift}", vsshr: "sshr D:v, A:v, {count}", vushr: "ushr D:v, A:v, {count}",
	vsxtl8: "sxtl D:8h, A:8b", vuxtl8: "uxtl D:8h, A:8b", vsxtl16: "sxtl D:4s, A:4h", vuxtl16: "uxtl D:4s, A:4h",
	vsxtl32: "sxtl{half} D:2d, A:h", vxtn8: "xtn D:8b, A:8h", vxtn16: "xtn D:4h, A:4s",
	vsqxtn: "sqxtn D:2s, A:2d", vsqxtn2: "sqxtn2 D:4s, A:2d",
	vand: "and D:16b, A:16b, B:16b", vbic: "bic D:16b, A:16b, B:16b", vorr: "orr D:16b, A:16b, B:16b",
	veor: "eor D:16b, A:16b, B:16b", vnot: "not D:16b, A:16b",
	vbsl: "bsl D:16b, A:16b, B:16b", vbit: "bit D:16b, A:16b, B:16b", vbif: "bif D:16b, A:16b, B:16b",

	vmovi: "movi D:4s, {byte}", vmvni: "mvni D:4s, {byte}", vmoviBytes: "movi D:2d, {bytes}", vfmovImm: "fmov D:v, {float}",
	vdup: "dup D:v, A:e[{lane}]", vdupGeneral: "dup D:v, A:g", vdupScalar: "dup D:f, A:e[{lane}]",
	vins: "ins D:e[{lane}], A:e[{from}]", vinsGeneral: "ins D:e[{lane}], A:g", vumov: "umov D:g, A:e[{lane}]",
	vzip1: "zip1 D:v, A:v, B:v", vzip2: "zip2 D:v, A:v, B:v", vuzp1: "uzp1 D:v, A:v, B:v", vuzp2: "uzp2 D:v, A:v, B:v",
	vtrn1: "trn1 D:v, A:v, B:v", vtrn2: "trn2 D:v, A:v, B:v", vext: "ext D:16b, A:16b, B:16b, {start}", vrev64: "rev64 D:4s, A:4s",
	vtbl: "tbl D:16b, { A:16b }, B:16b", vtbx: "tbx D:16b, { A:16b }, B:16b",
}

// spelt is an instruction, and its text as far as that is settled.
type spelt struct {
	inst
	text string
}

func withImm(in inst, n int64, text string) spelt {
	in.Imm = n
	return spelt{in, text}
}

// numbers gives an instruction each of some immediates.
func numbers(in inst, values ...int64) (all []spelt) {
	for _, n := range values {
		all = append(all, withImm(in, n, fmt.Sprint(n)))
	}
	return all
}

// named sets a small field to each place in a list of names, except for the dashes.
func named(in inst, names string, field func(*inst) *uint8) (all []spelt) {
	for n, name := range strings.Split(names, " ") {
		if *field(&in) = uint8(n); name != "-" {
			all = append(all, spelt{in, name})
		}
	}
	return all
}

func condField(in *inst) *uint8 { return &in.Cond }

func sizeField(in *inst) *uint8 { return &in.Size }

// immediates gives the variants of an instruction, each with the text that stands for the braces.
var immediates = map[string]func(in inst) []spelt{
	"shift": func(in inst) []spelt { return numbers(in, 0, 1, 10, widthOf(in)-1) },
	"count": func(in inst) []spelt { return numbers(in, 1, 10, widthOf(in)) },
	"scale": func(in inst) []spelt { return numbers(in, 0, 1, 2, 3) },
	"imm12": func(in inst) []spelt { return numbers(in, 0, 1, 4095, 4096, 4095<<12) },
	"mask":  func(in inst) []spelt { return numbers(in, 1, 0xff0, -2, -0x10001) },
	"far":   func(in inst) []spelt { return numbers(in, 8, -1<<27, 1<<27-4) },
	"near":  func(in inst) []spelt { return numbers(in, 8, -1<<20, 1<<20-4) },
	"lane":  func(in inst) []spelt { return numbers(in, 0, 1, vectorBytes/int64(in.Size)-1) },
	"start": func(in inst) []spelt { return numbers(in, 4, 8, 15) },
	"bytes": func(in inst) []spelt { return numbers(in, 0, -1, 0xff, 0xff00ffff0000ff) },
	"half":  func(in inst) []spelt { return []spelt{withImm(in, 0, ""), withImm(in, 1, "2")} },
	"from":  func(in inst) []spelt { return named(in, "0 1 2 3", condField)[:vectorBytes/in.Size] },
	"cond":  func(in inst) []spelt { return named(in, "eq ne hs lo mi pl vs vc hi ls ge lt gt le", condField) },

	"narrow":    func(in inst) []spelt { return named(in, "- b h -  - - - ", sizeField) },
	"extension": func(in inst) []spelt { return named(in, "- b h - w - - - x", sizeField) },
	"halfword": func(in inst) (all []spelt) {
		for place := range int64(in.Size / 2) {
			all = append(all, withImm(in, place<<16|0x8421, fmt.Sprint("0x8421, lsl ", 16*place)))
		}
		return all
	},
	"byte": func(in inst) (all []spelt) {
		for shift := 0; shift < 32; shift += 8 {
			all = append(all, withImm(in, 0xa6<<shift, fmt.Sprint("0xa6, lsl ", shift)))
		}
		return all
	},
	"float": func(in inst) (all []spelt) {
		for _, x := range []float64{0.125, -0.75, 1, 2.125, 31} {
			n := int64(math.Float64bits(x))
			if in.Size == 4 {
				n = int64(math.Float32bits(float32(x)))
			}
			all = append(all, withImm(in, n, fmt.Sprintf("%e", x)))
		}
		return all
	},
}

var (
	immediatePattern = regexp.MustCompile(`\{(\w+)\}`)
	operandPattern   = regexp.MustCompile(`[DABC]:\w+`)
	sizedPattern     = regexp.MustCompile(`:[gfv]`)
)

// variants returns the instruction with each immediate that its text leaves open.
func variants(s spelt) (all []spelt) {
	match := immediatePattern.FindStringSubmatch(s.text)
	if match == nil {
		return []spelt{s}
	}
	for _, v := range immediates[match[1]](s.inst) {
		all = append(all, variants(spelt{v.inst, strings.Replace(s.text, match[0], v.text, 1)})...)
	}
	return all
}

// withRegisters gives an instruction its operands.
func (s spelt) withRegisters(numbers [4]reg) spelt {
	s.text = operandPattern.ReplaceAllStringFunc(s.text, func(operand string) string {
		k, wide := strings.IndexByte("DABC", operand[0]), s.Size/8
		kind := operand[2:]
		if variable, ok := map[string][2]string{"g": {"w", "x"}, "f": {"s", "d"}, "o": {"d", "s"}, "v": {"4s", "2d"}, "e": {".s", ".d"}}[kind]; ok {
			kind = variable[wide]
		} else if kind == "h" {
			kind = [...]string{"2s", "4s"}[s.Imm]
		}
		r, name := v0+numbers[k], fmt.Sprint(kind, numbers[k])
		if len(kind) > 1 {
			name = fmt.Sprintf("v%d.%s", numbers[k], strings.TrimPrefix(kind, "."))
		} else if kind == "w" || kind == "x" {
			r = x0 + numbers[k]
		}
		*[...]*reg{&s.Dst, &s.Src[0], &s.Src[1], &s.Src[2]}[k] = r
		return name
	})
	return s
}

// comparison collects instructions as this package encodes them, and as text for binutils.
type comparison struct {
	codegen.Assembler
	texts []string
}

func (c *comparison) expect(format string, args ...any) {
	c.texts = append(c.texts, strings.Split(fmt.Sprintf(format, args...), "; ")...)
}

func (c *comparison) check(t *testing.T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path+".s", []byte(strings.Join(c.texts, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, command := range [][]string{
		{"aarch64-linux-gnu-as", "-march=armv8-a", "-o", path + ".o", path + ".s"},
		{"aarch64-linux-gnu-objcopy", "-O", "binary", path + ".o", path},
	} {
		if _, err := exec.LookPath(command[0]); err != nil {
			t.Skipf("%s is not installed (it is in the package binutils-aarch64-linux-gnu)", command[0])
		}
		if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%.2000s", command[0], err, out)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range c.texts {
		at := i * instructionBytes
		if at == len(c.Code) {
			t.Fatalf("the code ends before %s", text)
		}
		listed, _ := Target{}.Disassemble(c.Code, at, func(int) string { return "label" })
		if wordAt(c.Code, at) != wordAt(want, at) {
			t.Fatalf("%s is encoded as %08x (%s), want %08x", text, wordAt(c.Code, at), listed, wordAt(want, at))
		}
	}
	if len(c.Code) != len(want) {
		t.Errorf("the code has %d bytes, want %d", len(c.Code), len(want))
	}
}

func TestEncodingsAgreeWithBinutils(t *testing.T) {
	var c comparison
	for op := codegen.FirstTargetOp; op < firstSequence; op++ {
		if op >= ldr && op <= vstr || op == adrp {
			continue
		}
		if syntax[op] == "" {
			t.Fatalf("row %d has no syntax", op)
		}
		all := variants(spelt{inst{Op: op, Size: 4}, syntax[op]})
		if sizedPattern.MatchString(syntax[op]) {
			all = append(all, variants(spelt{inst{Op: op, Size: 8}, syntax[op]})...)
		}
		for _, s := range all {
			for _, numbers := range [][4]reg{{0, 1, 2, 3}, {30, 29, 27, 23}, {21, 10, 16, 15}} {
				s := s.withRegisters(numbers)
				put(&c.Assembler, s.inst)
				c.expect("%s", s.text)
			}
		}
	}
	c.check(t)
}

func TestAddressesAgreeWithBinutils(t *testing.T) {
	var c comparison
	for _, access := range []struct {
		op             opcode
		size           uint8
		mnemonic, kind string
	}{
		{ldr, 1, "ldrb", "w"}, {ldr, 2, "ldrh", "w"}, {ldr, 4, "ldr", "w"}, {ldr, 8, "ldr", "x"},
		{str, 1, "strb", "w"}, {str, 2, "strh", "w"}, {str, 4, "str", "w"}, {str, 8, "str", "x"},
		{ldrSigned, 1, "ldrsb", "w"}, {ldrSigned, 2, "ldrsh", "w"},
		{vldr, 4, "ldr", "s"}, {vldr, 8, "ldr", "d"}, {vldr, 16, "ldr", "q"},
		{vstr, 4, "str", "s"}, {vstr, 8, "str", "d"}, {vstr, 16, "str", "q"},
	} {
		size, x1, x27 := int32(access.size), x0+1, x0+27
		scaled := fmt.Sprintf("@ [x27, x1, lsl %d]", log2(access.size))
		if size == 1 {
			scaled = "@ [x27, x1]"
		}
		for _, shape := range []struct {
			address
			text string // @ is the access, up to its address
		}{
			{address{Base: x1}, "@ [x1]"},
			{address{Base: sp, Disp: 4095 * size}, fmt.Sprintf("@ [sp, %d]", 4095*size)},
			{address{Base: x27, Disp: -256}, "@ [x27, -256]"},
			{address{Base: x27, Disp: 255}, "@ [x27, 255]"},
			{address{Base: sp, Index: x27, Scale: 1}, "@ [sp, x27]"},
			{address{Base: x27, Index: x1, Scale: access.size}, scaled},
			{address{Base: sp, Index: x27, Scale: 8, Disp: 32}, "add x16, sp, x27, lsl 3; @ [x16, 32]"},
			{address{Base: x1, Disp: -257}, "sub x16, x1, 257; @ [x16]"},
			{address{Base: x1, Disp: -0x12340}, "sub x16, x1, 0x12000; sub x16, x16, 0x340; @ [x16]"},
			{address{Base: sp, Disp: 0xfff120}, "add x16, sp, 0xfff000; @ [x16, 0x120]"},
			{address{Base: sp, Disp: 0x1230120}, "mov w17, 0x1230000; add x16, sp, x17; @ [x16, 0x120]"},
		} {
			for _, n := range []reg{2, 26} {
				putAccess(&c.Assembler, access.op, access.size, x0+n, shape.address)
				c.expect("%s", strings.Replace(shape.text, "@", fmt.Sprintf("%s %s%d,", access.mnemonic, access.kind, n), 1))
			}
		}
	}
	c.check(t)
}

func TestEveryLogicalImmediate(t *testing.T) {
	var c comparison
	masks := map[uint64]bool{}
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			for rotation := range period {
				mask := bits.RotateLeft64((1<<ones-1)*(math.MaxUint64/(uint64(1)<<period-1)), rotation)
				masks[mask] = true
				put(&c.Assembler, inst{Op: andImm, Size: 8, Dst: x0, Src: [3]reg{x0}, Imm: int64(mask)})
				c.expect("and x0, x0, %#x", mask)
			}
		}
	}
	for mask := range masks {
		for bit := range 64 {
			if n := mask ^ 1<<bit; fits(inst{Op: andImm, Size: 8, Imm: int64(n)}) != masks[n] {
				t.Fatalf("%#x is a logical immediate: %v", n, masks[n])
			}
		}
	}
	c.check(t)
}

func TestJumpsAgreeWithBinutils(t *testing.T) {
	var c comparison
	for _, distance := range []int{-1 << 20, 1<<20 - 4} {
		c.Code = Target{}.AppendJump(c.Code, less, distance)
		c.expect("b.lt .%+d", distance)
	}
	for _, distance := range []int{-1<<20 - 4, 1 << 20, 100 << 20} {
		c.Code = Target{}.AppendJump(Target{}.AppendJump(c.Code, less, distance), codegen.Always, distance)
		c.expect("b.ge .+8; b .%+d; b .%+d", distance-4, distance)
	}
	c.check(t)
}

// The linker, not the assembler, completes an adrp, so the decoder stands in for binutils here.
func TestPatchReachesAnyConstant(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		size := uint8(4) << random.IntN(3)
		at, target := instructionBytes*random.IntN(pageBytes), int(size)*random.IntN(1<<23)
		a := codegen.Assembler{Code: make([]byte, at)}
		put(&a, inst{Op: adrp, Dst: scratch})
		putAccess(&a, vldr, size, v0, address{Base: scratch})
		Target{}.Patch(a.Code, at, target)
		text, _ := Target{}.Disassemble(a.Code, at, func(offset int) string { return fmt.Sprint(offset) })
		if want := fmt.Sprint("adrp x16, ", target); text != want {
			t.Fatalf("got %s, want %s", text, want)
		}
	}
}
