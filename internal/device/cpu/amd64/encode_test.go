package amd64

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/blazar-lang/blazar/internal/device/cpu/codegen"
	"github.com/blazar-lang/blazar/internal/device/cpu/regalloc"
)

// syntax has each row of forms as Intel's manual writes it, which is independent of the row's encoding.
//
// An operand is a place, a colon and a width. The place is D for Dst, A, B or C for a source, or M for the memory
// operand; in lower case it may also be memory. The width is g for a general register of Inst.Size, v for a
// vector register of that size, f for the same unless the format is scalar, or else a letter of widths. In a
// mnemonic, {f}, {p} and {s} stand for any format, a packed one and a scalar one, {i} and {k} for the width of a
// lane in the names for integers and masks, and {c} for a condition.
var syntax = [firstSequence]string{
	mov: "mov D:g a:g", movStore: "mov M:g A:g", movStore8: "mov M:b A:b", movStoreImm: "mov M:g imm32",
	movsx8: "movsx D:d a:b", movzx8: "movzx D:d a:b", movsx16: "movsx D:d a:w", movzx16: "movzx D:d a:w",
	movsxd: "movsxd D:q a:d", lea: "lea D:g M:g",
	addTo: "add D:g a:g", sub: "sub D:g a:g", and: "and D:g a:g", or: "or D:g a:g", xor: "xor D:g a:g", imul: "imul D:g a:g",
	addStore: "add M:g A:g", subStore: "sub M:g A:g", andStore: "and M:g A:g", orStore: "or M:g A:g", xorStore: "xor M:g A:g",
	addToImm: "add d:g imm32", andImm: "and d:g imm32", orImm: "or d:g imm32", xorImm: "xor d:g imm32",
	movStoreImm8: "mov M:b imm8", cmpByteImm: "cmp M:b imm8",
	imulImm: "imul D:g a:g imm32", shlImm: "shl D:g imm8", shrImm: "shr D:g imm8", sarImm: "sar D:g imm8", btcImm: "btc D:g imm8",
	neg: "neg D:g", not: "not D:g", idiv: "idiv a:g",
	cmp: "cmp A:g b:g", cmpReversed: "cmp a:g B:g", cmpImm: "cmp a:g imm32", test: "test b:g A:g", testImm: "test a:g imm32",
	cmov: "cmov{c} D:g a:g", setByte: "set{c} D:b", tzcnt: "tzcnt D:g a:g", blsr: "blsr D:g a:g", andn: "andn D:g A:g b:g",
	shlx: "shlx D:g a:g B:g", shrx: "shrx D:g a:g B:g", sarx: "sarx D:g a:g B:g",
	xadd: "lock~xadd M:g A:g", cmpxchg: "lock~cmpxchg M:g A:g", cmpxchg8: "lock~cmpxchg M:b A:b", callIndirect: "call M:q",
	prefetch: "prefetcht0 M:b",

	vcopy: "vmova{p} D:v A:v", vload: "vmovu{f} D:f M:f", vstore: "vmovu{f} M:f A:f", vstoreStreaming: "vmovntps M:v A:v",
	vloadMasked: "vmaskmov{p} D:v A:v M:v", vstoreMasked: "vmaskmov{p} M:v B:v A:v", vgather: "vgatherd{p} D:y gathered A:y",
	vmovToVector: "vmov{q} D:x a:g", vmovToGeneral: "vmov{q} D:g A:x",
	vadd: "vadd{f} D:f A:f b:f", vsub: "vsub{f} D:f A:f b:f", vmul: "vmul{f} D:f A:f b:f", vdiv: "vdiv{f} D:f A:f b:f",
	vmin: "vmin{f} D:f A:f b:f", vmax: "vmax{f} D:f A:f b:f",
	vsqrt: "vsqrt{p} D:v a:v", vsqrtScalar: "vsqrt{s} D:x A:x A:x",
	vround: "vround{p} D:v a:v imm8", vroundScalar: "vround{s} D:x A:x A:x imm8",
	vcmp: "vcmp{f} D:f A:f b:f imm8", vucomis: "vucomi{s} A:f b:f",
	vfma132: "vf{m}132{f} D:f A:f b:f", vfma213: "vf{m}213{f} D:f A:f b:f", vfma231: "vf{m}231{f} D:f A:f b:f",
	vand: "vand{p} D:v A:v b:v", vandn: "vandn{p} D:v A:v b:v", vxor: "vxor{p} D:v A:v b:v",
	vblendvps: "vblendvps D:v A:v b:v C:v", vtestps: "vtestps A:v b:v", vmovmsk: "vmovmsk{p} D:d A:v",
	vcvtFloat: "vcvt{p}2{o} converted", vcvtFloatScalar: "vcvt{s}2{o} D:x A:x A:x",
	vcvtsi2f: "vcvtsi2{s} D:x A:x b:g", vcvttf2si: "vcvtt{s}2si D:g a:f",
	vcvtdq2ps: "vcvtdq2ps D:v a:v", vcvttps2dq: "vcvttps2dq D:v a:v", vcvtdq2pd: "vcvtdq2pd D:y a:x", vcvttpd2dq: "vcvttpd2dq D:x a:y",

	vpaddd: "vpaddd D:v A:v b:v", vpaddq: "vpaddq D:v A:v b:v", vpsubd: "vpsubd D:v A:v b:v", vpsubq: "vpsubq D:v A:v b:v",
	vpmulld: "vpmulld D:v A:v b:v", vpmuldq: "vpmuldq D:v A:v b:v", vpabsd: "vpabsd D:v a:v",
	vpminsd: "vpminsd D:v A:v b:v", vpmaxsd: "vpmaxsd D:v A:v b:v", vpmaxud: "vpmaxud D:v A:v b:v",
	vpand: "vpand D:v A:v b:v", vpandn: "vpandn D:v A:v b:v", vpor: "vpor D:v A:v b:v", vpxor: "vpxor D:v A:v b:v",
	vpcmpeqd: "vpcmpeqd D:v A:v b:v", vpcmpeqq: "vpcmpeqq D:v A:v b:v", vpcmpgtd: "vpcmpgtd D:v A:v b:v", vpcmpgtq: "vpcmpgtq D:v A:v b:v",
	vpblendvb: "vpblendvb D:v A:v b:v C:v",
	vpslld:    "vpslld D:v A:v imm8", vpsllq: "vpsllq D:v A:v imm8", vpsrld: "vpsrld D:v A:v imm8", vpsrlq: "vpsrlq D:v A:v imm8",
	vpsrad: "vpsrad D:v A:v imm8", vpsllvd: "vpsllvd D:v A:v b:v", vpsllvq: "vpsllvq D:v A:v b:v",
	vpsrlvd: "vpsrlvd D:v A:v b:v", vpsrlvq: "vpsrlvq D:v A:v b:v", vpsravd: "vpsravd D:v A:v b:v",
	vpmovsxbd: "vpmovsxbd D:y a:t", vpmovzxbd: "vpmovzxbd D:y a:t", vpmovsxwd: "vpmovsxwd D:y a:x", vpmovzxwd: "vpmovzxwd D:y a:x",
	vpmovsxdq: "vpmovsxdq D:y a:x",

	vbroadcastss: "vbroadcastss D:y a:s", vbroadcastsd: "vbroadcastsd D:y a:t", vinsertps: "vinsertps D:x A:x b:s imm8",
	vpinsr: "vpinsr{q} D:x A:x b:g imm8", vpextr: "vpextr{q} D:g A:x imm8",
	vinsertf128: "vinsertf128 D:y A:y b:x imm8", vextractf128: "vextractf128 D:x A:y imm8",
	vblendps: "vblendps D:v A:v b:v imm8", vshufps: "vshufps D:v A:v b:v imm8", vshufpd: "vshufpd D:v A:v b:v imm8",
	vunpcklps: "vunpcklps D:v A:v b:v", vunpckhps: "vunpckhps D:v A:v b:v", vpalignr: "vpalignr D:v A:v b:v imm8",
	vpshufb: "vpshufb D:v A:v b:v", vpermilpsImm: "vpermilps D:v a:v imm8", vpermilps: "vpermilps D:v A:v b:v",
	vpermps: "vpermps D:y A:y b:y", vpermpd: "vpermpd D:y a:y imm8", vperm2f128: "vperm2f128 D:y A:y B:y imm8",

	kmov: "kmovw D:k a:k", kmovStore: "kmovw M:k A:k", kmovToMask: "kmovw D:k A:d", kmovToGeneral: "kmov{k} D:d A:k",
	kand: "kandw D:k A:k B:k", kandn: "kandnw D:k A:k B:k", kor: "korw D:k A:k B:k", kxor: "kxorw D:k A:k B:k", kxnor: "kxnorw D:k A:k B:k",
	knot: "knotw D:k A:k", kunpckbw: "kunpckbw D:k A:k B:k", kshiftrw: "kshiftrw D:k A:k imm8",
	kortest: "kortest{k} A:k B:k", ktest: "ktest{k} A:k B:k",

	vpcmp: "vpcmp{i} D:k A:v b:v imm8", vpcmpu: "vpcmpu{i} D:k A:v b:v imm8", vptestm: "vptestm{i} D:k A:v b:v", vptestnm: "vptestnm{i} D:k A:v b:v",
	vblendm: "vblendm{p} D:v A:v b:v", vpmovToVector: "vpmovm2{i} D:v A:k", vpmovToMask: "vpmov{i}2m D:k A:v",
	vmovdqu8: "vmovdqu8 D:x M:x", vmovdqu16: "vmovdqu16 D:y M:y",
	vpmovdb: "vpmovdb M:x A:z", vpmovdw: "vpmovdw M:y A:z", vgatherMasked: "vgatherd{p} D:z gathered",
	vcvtqq2pd: "vcvtqq2pd D:v a:v", vcvttpd2qq: "vcvttpd2qq D:v a:v", vpmullq: "vpmullq D:v A:v b:v", vpabsq: "vpabsq D:v a:v",
	vpminsq: "vpminsq D:v A:v b:v", vpmaxsq: "vpmaxsq D:v A:v b:v", vpsraq: "vpsraq D:v A:v imm8", vpsravq: "vpsravq D:v A:v b:v",
	vpternlog: "vpternlog{i} D:v A:v b:v imm8", vpbroadcast: "vpbroadcast{i} D:v A:i",
	vinsertf64x4: "vinsertf64x4 D:z A:z b:y imm8", vextractf64x4: "vextractf64x4 D:y A:z imm8", valignd: "valignd D:v A:v b:v imm8",
	vpermt2ps: "vpermt2ps D:v A:v b:v", vpermi2ps: "vpermi2ps D:v A:v b:v", vshuff32x4: "vshuff32x4 D:z A:z b:z imm8",
}

// evexSyntax has the rows that read differently with the EVEX prefix.
var evexSyntax = [firstSequence]string{
	vround: "vrndscale{p} D:v a:v imm8", vroundScalar: "vrndscale{s} D:x A:x A:x imm8", vcmp: "vcmp{f} D:k A:f b:f imm8",
	vcvtdq2pd: "vcvtdq2pd D:z a:y", vcvttpd2dq: "vcvttpd2dq D:y a:z",
	vpand: "vpand{i} D:v A:v b:v", vpandn: "vpandn{i} D:v A:v b:v", vpor: "vpor{i} D:v A:v b:v", vpxor: "vpxor{i} D:v A:v b:v",
	vpmovsxbd: "vpmovsxbd D:z a:x", vpmovzxbd: "vpmovzxbd D:z a:x", vpmovsxwd: "vpmovsxwd D:z a:y", vpmovzxwd: "vpmovzxwd D:z a:y",
	vpmovsxdq: "vpmovsxdq D:z a:y", vbroadcastss: "vbroadcastss D:z a:s", vbroadcastsd: "vbroadcastsd D:z a:t",
	vinsertf128: "vinsertf32x4 D:y A:y b:x imm8", vextractf128: "vextractf32x4 D:x A:z imm8", vpermps: "vpermps D:z A:z b:z",
}

// unmasked lists the rows that take the EVEX prefix, but no mask.
var unmasked = []opcode{
	vstoreStreaming, vmovToVector, vmovToGeneral, vucomis, vcvtsi2f, vcvttf2si, vinsertps, vpinsr, vpextr, vpmovToVector, vpmovToMask,
}

// sample is an instruction whose operands are still to be chosen.
type sample struct {
	inst
	text   string
	isEVEX bool
}

// widths has what each letter is called in memory, and the names of its registers or their prefix.
var widths = map[byte]struct{ memory, registers string }{
	'b': {"byte", "al cl dl bl spl bpl sil dil r8b r9b r10b r11b r12b r13b r14b r15b"},
	'w': {"word", "ax cx dx bx sp bp si di r8w r9w r10w r11w r12w r13w r14w r15w"},
	'd': {"dword", "eax ecx edx ebx esp ebp esi edi r8d r9d r10d r11d r12d r13d r14d r15d"},
	'q': {"qword", "rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15"},
	's': {"dword", "xmm"}, 't': {"qword", "xmm"}, 'x': {"xmmword", "xmm"}, 'y': {"ymmword", "ymm"},
	'z': {"zmmword", "zmm"}, 'k': {"word", "k"},
}

var addresses = []address{
	{Base: rax}, {Base: rsp}, {Base: rbp}, {Base: r12}, {Base: r13}, {Base: r15, Disp: 127}, {Base: rsp, Disp: -128}, {Base: rdi, Disp: 128},
	{Base: rcx, Index: rbp, Scale: 1}, {Base: r13, Index: r12, Scale: 2}, {Base: rsp, Index: r9, Scale: 4, Disp: 4},
	{Base: r8, Index: rdx, Scale: 8, Disp: -1 << 20},
	{Base: rax, Disp: 64}, {Base: rbx, Disp: -8192}, {Base: rsi, Disp: 8192}, {Base: r9, Index: r10, Scale: 4, Disp: 508},
}

func registerName(width byte, r reg) string {
	if names := strings.Fields(widths[width].registers); len(names) > 1 {
		return names[number(r)]
	}
	return fmt.Sprint(widths[width].registers, number(r))
}

func memoryName(width byte, m address, indexWidth byte) string {
	index := ""
	if m.Index != none {
		index = fmt.Sprintf("+%s*%d", registerName(indexWidth, m.Index), m.Scale)
	}
	return fmt.Sprintf("%s ptr [%s%s%+d]", widths[width].memory, registerName('q', m.Base), index, m.Disp)
}

// variants returns the instruction with each size, format, condition and immediate that its syntax allows.
func (s sample) variants() []inst {
	text, all, widest := s.text, []inst{s.inst}, int64(ymmBytes)
	if s.isEVEX {
		widest = zmmBytes
	}
	vary := func(marker string, set func(*inst, int64), values ...int64) {
		if !strings.Contains(text, marker) {
			return
		}
		var next []inst
		for _, in := range all {
			for _, value := range values {
				set(&in, value)
				next = append(next, in)
			}
		}
		all = next
	}
	size := func(in *inst, n int64) { in.Size = uint8(n) }
	cond := func(in *inst, n int64) { in.Cond = uint8(n) }
	imm := func(in *inst, n int64) { in.Imm = n }
	vary(":y", size, ymmBytes)
	vary(":z", size, zmmBytes)
	vary("converted", size, widest)
	vary(":v", size, xmmBytes, widest)
	vary("{f}", func(in *inst, n int64) { in.Cond, in.Size = uint8(n), []uint8{uint8(widest), uint8(widest), 4, 8}[n] }, 0, 1, 2, 3)
	vary(":g", size, 4, 8)
	vary("M:g A:g", size, 2, 4, 8)
	vary("{p}", cond, 0, 1)
	vary("{i}", cond, 0, 1)
	vary("{k}", cond, 0, 1)
	vary("{s}", cond, 2, 3)
	vary("{c}", cond, int64(below), int64(notEqual), int64(greater))
	vary("{m}", imm, 0, negateAddend, negateProduct, negateAddend+negateProduct)
	vary("imm8", imm, 13)
	vary("imm32", imm, -128, 128)
	return all
}

// spell gives in its operands, with memory if it is wanted and possible, and returns its text.
func (s *sample) spell(numbers [4]int, useMemory bool) string {
	in, formats, vectors := &s.inst, []string{"ps", "pd", "ss", "sd"}, "yx"
	if s.isEVEX {
		vectors = "zy"
	}
	text := strings.Replace(s.text, "converted", fmt.Sprintf("D:%c a:%c", vectors[in.Cond&1], vectors[1-in.Cond&1]), 1)
	words := strings.Fields(strings.NewReplacer(
		"{f}", formats[in.Cond&3], "{p}", formats[in.Cond&3], "{s}", formats[in.Cond&3], "{o}", formats[in.Cond&3^1],
		"{q}", map[uint8]string{4: "d", 8: "q"}[in.Size],
		"{i}", "dq"[in.Cond&1:][:1], "{k}", "wb"[in.Cond&1:][:1],
		"{c}", map[codegen.Cond]string{below: "b", notEqual: "ne", greater: "g"}[codegen.Cond(in.Cond)],
		"{m}", []string{"madd", "msub", "nmadd", "nmsub"}[in.Imm>>1&3],
	).Replace(text))
	for k, word := range words[1:] {
		switch word {
		case "imm8", "imm32":
			words[k+1] = fmt.Sprint(in.Imm)
		case "gathered":
			in.Mem.Index, in.Mem.Scale = ymm0+reg(numbers[3]), 4
			words[k+1] = memoryName("dq"[in.Cond], in.Mem, vectors[in.Cond])
		default:
			words[k+1] = spellOperand(in, word[0], word[2], numbers, useMemory)
		}
	}
	if isMask(in.Src[2]) {
		if words[1] += "{" + registerName('k', in.Src[2]) + "}"; isVector(in.Dst) && in.Tie == 0 && in.Op != vblendm && in.Op != vgatherMasked {
			words[1] += "{z}"
		}
	}
	return strings.NewReplacer("~", " ", "vmovus", "vmovs").Replace(words[0]) + " " + strings.Join(words[1:], ", ")
}

func spellOperand(in *inst, place, width byte, numbers [4]int, useMemory bool) string {
	switch {
	case width == 'g':
		width = map[uint8]byte{2: 'w', 4: 'd', 8: 'q'}[in.Size]
	case width == 'f' && in.Cond >= ss:
		width = "st"[in.Cond&1]
	case width == 'f' || width == 'v':
		width = "xyz"[in.Size/ymmBytes]
	case width == 'i':
		width = "dq"[in.Cond]
	}
	if place == 'M' {
		return memoryName(width, in.Mem, 'q')
	}
	k := strings.IndexByte("DABCdabc", place) % 4
	operand := [...]*reg{&in.Dst, &in.Src[0], &in.Src[1], &in.Src[2]}[k]
	if place >= 'a' && useMemory {
		if place != 'd' {
			*operand = memory
		}
		return memoryName(width, in.Mem, 'q')
	}
	switch n := reg(numbers[k]); width {
	case 'b', 'w', 'd', 'q':
		*operand = rax + n%16
	case 'k':
		*operand = k0 + n%8
	default:
		*operand = ymm0 + n
	}
	return registerName(width, *operand)
}

func binutils(t *testing.T, name string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skipf("%s of binutils is not installed", name)
	}
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s", name, err, out)
	}
	return string(out)
}

// disassembly returns objdump's text for each instruction of some assembly source. Comparing that, and not the
// bytes, allows for the instructions that have two encodings.
func disassembly(t *testing.T, source string) (lines []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path+".s", []byte(".intel_syntax noprefix\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	binutils(t, "as", "--64", "-o", path+".o", path+".s")
	listing := binutils(t, "objdump", "-d", "-M", "intel", "--no-show-raw-insn", path+".o")
	for _, match := range regexp.MustCompile(`(?m)^ *[0-9a-f]+:\t(.*)$`).FindAllStringSubmatch(listing, -1) {
		lines = append(lines, match[1])
	}
	return lines
}

// corpus is instructions as bytes and as text.
type corpus struct {
	codegen.Assembler
	texts []string
}

func (c *corpus) addAll(s sample, registers [][4]int) {
	for _, s.inst = range s.variants() {
		for k, m := range addresses {
			s.Mem = m
			if s.isEVEX && !slices.Contains(unmasked, s.Op) {
				// In turn: zeroing, merging and, unless it is a gather, no mask.
				if s.Tie, s.Src[2] = regalloc.Sources(k%3), k0+1+reg(k%7); k%3 == 2 && s.Op != vgatherMasked {
					s.Src[2] = none
				}
			}
			c.add(s, registers[k%len(registers)], true)
			if k < len(registers) {
				c.add(s, registers[k], false)
			}
		}
	}
}

func (c *corpus) add(s sample, numbers [4]int, useMemory bool) {
	// Where the sources commute, a low first and a high second register would change places.
	if forms[s.Op].has(commutes) && numbers[1] < numbers[2] {
		numbers[1], numbers[2] = numbers[2], numbers[1]
	}
	if text := s.spell(numbers, useMemory); needsEVEX(&s.inst) == s.isEVEX {
		c.texts = append(c.texts, text)
		put(&c.Assembler, s.inst)
	}
}

func TestEncodingsAgreeWithBinutils(t *testing.T) {
	if version := binutils(t, "as", "--version"); !strings.Contains(version, "x86_64") {
		t.Skip("the installed binutils are not for x86-64")
	}
	var c corpus
	for op := codegen.FirstTargetOp; op < firstSequence; op++ {
		if syntax[op] == "" {
			t.Fatalf("row %d has no syntax", op)
		}
		if !forms[op].has(evex) {
			c.addAll(sample{inst{Op: op}, syntax[op], false}, [][4]int{{0, 1, 2, 3}, {7, 6, 5, 0}, {8, 1, 2, 15}, {1, 12, 2, 9}, {1, 2, 13, 3}, {15, 14, 9, 12}})
		}
		if evexForms[op].tuple != noTuple {
			text := syntax[op]
			if evexSyntax[op] != "" {
				text = evexSyntax[op]
			}
			c.addAll(sample{inst{Op: op}, text, true}, [][4]int{{16, 17, 18, 3}, {23, 30, 5, 16}, {24, 21, 10, 31}, {1, 28, 19, 9}, {10, 2, 29, 20}})
		}
	}
	a, texts := &c.Assembler, c.texts
	var encoded strings.Builder
	for _, b := range a.Code {
		fmt.Fprintf(&encoded, ".byte %d\n", b)
	}
	got, want := disassembly(t, encoded.String()), disassembly(t, strings.Join(texts, "\n")+"\n")
	if len(want) != len(texts) {
		t.Fatalf("binutils made %d instructions of %d", len(want), len(texts))
	}
	at := 0
	for i, text := range texts {
		if i >= len(got) || got[i] != want[i] {
			t.Fatalf("%s is encoded as %q, want %q", text, got[min(i, len(got)-1)], want[i])
		}
		_, length := Target{}.Disassemble(a.Code, at, nil)
		at += length
	}
	if at != len(a.Code) {
		t.Errorf("the listing covers %d bytes of %d", at, len(a.Code))
	}
}
