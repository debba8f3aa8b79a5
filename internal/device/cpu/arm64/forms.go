package arm64

import "github.com/blazar-lang/blazar/internal/device/cpu/codegen"

// The instructions. Inst.Size is the width of a general register, a float or one lane of a vector: 8 chooses
// a row's wide variant. For loads and stores it is the bytes that move. Those on vectors start with v.
const (
	add opcode = codegen.FirstTargetOp + iota
	sub
	subs
	and
	ands
	bic
	orr
	orn
	eor
	addExtended
	subsExtended
	addImm
	subImm
	addsImm
	subsImm
	andImm
	andsImm
	orrImm
	eorImm
	movz
	movn
	movk
	lslImm
	lsrImm
	asrImm
	sxtw
	lsl
	lsr
	asr
	sdiv
	madd
	msub
	smaddl
	rbit
	clz
	csel
	csinc
	csneg

	ldr
	ldrSigned
	str
	vldr
	vstr
	ldaxr
	stlxr
	dmb

	adrp
	b
	bl
	bCond
	cbnz
	blr
	ret
	nop
	brk

	fadd
	fsub
	fmul
	fdiv
	fmin
	fmax
	fminnm
	fmaxnm
	fabs
	fneg
	fsqrt
	frintn
	frintp
	frintm
	frintz
	fmadd
	fmsub
	fnmadd
	fnmsub
	fcmp
	fcmpZero
	fcsel
	fcvt
	scvtfSingle
	scvtfDouble
	fcvtzsSingle
	fcvtzsDouble
	fmovToGeneral
	fmovToVector

	vfadd
	vfsub
	vfmul
	vfdiv
	vfmin
	vfmax
	vfminnm
	vfmaxnm
	vfabs
	vfneg
	vfsqrt
	vfrintn
	vfrintp
	vfrintm
	vfrintz
	vfmla
	vfmls
	vfmulScalar
	vfmlaScalar
	vfmlsScalar
	vfcmeq
	vfcmge
	vfcmgt
	vscvtf
	vfcvtzs
	vfcvtl
	vfcvtn
	vfcvtn2

	vadd
	vsub
	vmul
	vmla
	vmls
	vsmull
	vneg
	vabs
	vsmin
	vsmax
	vuminp
	vumaxp
	vaddv
	vcmeq
	vcmge
	vcmgt
	vcmhi
	vsshl
	vushl
	vshl
	vsshr
	vushr
	vsxtl8
	vuxtl8
	vsxtl16
	vuxtl16
	vsxtl32
	vxtn8
	vxtn16
	vsqxtn
	vsqxtn2
	vand
	vbic
	vorr
	veor
	vnot
	vbsl
	vbit
	vbif

	vmovi
	vmvni
	vmoviBytes
	vfmovImm
	vdup
	vdupGeneral
	vdupScalar
	vins
	vinsGeneral
	vumov
	vzip1
	vzip2
	vuzp1
	vuzp2
	vtrn1
	vtrn2
	vext
	vrev64
	vtbl
	vtbx

	firstSequence
)

// The conditions of the flags. After a comparison of floats, less and lessOrEqual also hold for NaN.
const (
	equal          codegen.Cond = 0
	notEqual       codegen.Cond = 1
	lower          codegen.Cond = 3
	minus          codegen.Cond = 4
	higher         codegen.Cond = 8
	lowerOrSame    codegen.Cond = 9
	greaterOrEqual codegen.Cond = 10
	less           codegen.Cond = 11
	greater        codegen.Cond = 12
	lessOrEqual    codegen.Cond = 13
)

// form is an encoding: its fixed bits, those that the wide variant flips, and where the operands go.
type form struct {
	bits, wide uint32
	fields     fields
	immediate  immediate
}

// The bits that make a variant wide.
const (
	sf     = 1 << 31 // general registers
	double = 1 << 22 // floats and lanes
)

// fields is a set of the operands that an encoding has.
type fields uint8

const (
	rd          fields = 1 << iota // Dst
	rn                             // Src[0]
	rm                             // Src[1]
	ra                             // Src[2]
	conditional                    // Cond
	updates                        // the result replaces one more source, which has no field
	accesses                       // Size, as that of a load or store

	dn   = rd | rn
	dnm  = dn | rm
	dnma = dnm | ra
)

var forms = [firstSequence]form{
	add:          {0x0b000000, sf, dnm, shiftOfRm},
	sub:          {0x4b000000, sf, dnm, shiftOfRm},
	subs:         {0x6b000000, sf, dnm, shiftOfRm},
	and:          {0x0a000000, sf, dnm, shiftOfRm},
	ands:         {0x6a000000, sf, dnm, shiftOfRm},
	bic:          {0x0a200000, sf, dnm, shiftOfRm},
	orr:          {0x2a000000, sf, dnm, shiftOfRm},
	orn:          {0x2a200000, sf, dnm, shiftOfRm},
	eor:          {0x4a000000, sf, dnm, shiftOfRm},
	addExtended:  {0x8b206000, 0, dnm, shiftOfRm}, // unlike add, it can read and write the stack pointer
	subsExtended: {0x6b200000, sf, dnm, extensionOfRm},
	addImm:       {0x11000000, sf, dn, arithmeticImmediate},
	subImm:       {0x51000000, sf, dn, arithmeticImmediate},
	addsImm:      {0x31000000, sf, dn, arithmeticImmediate},
	subsImm:      {0x71000000, sf, dn, arithmeticImmediate},
	andImm:       {0x12000000, sf, dn, logicalImmediate},
	andsImm:      {0x72000000, sf, dn, logicalImmediate},
	orrImm:       {0x32000000, sf, dn, logicalImmediate},
	eorImm:       {0x52000000, sf, dn, logicalImmediate},
	movz:         {0x52800000, sf, rd, placedHalfword},
	movn:         {0x12800000, sf, rd, placedHalfword},
	movk:         {0x72800000, sf, rd, placedHalfword},
	lslImm:       {0x53000000, sf | double, dn, leftShift},
	lsrImm:       {0x53000000, sf | double, dn, rightShift},
	asrImm:       {0x13000000, sf | double, dn, rightShift},
	sxtw:         {0x93407c00, 0, dn, nil},
	lsl:          {0x1ac02000, sf, dnm, nil},
	lsr:          {0x1ac02400, sf, dnm, nil},
	asr:          {0x1ac02800, sf, dnm, nil},
	sdiv:         {0x1ac00c00, sf, dnm, nil},
	madd:         {0x1b000000, sf, dnma, nil},
	msub:         {0x1b008000, sf, dnma, nil},
	smaddl:       {0x9b200000, 0, dnma, nil},
	rbit:         {0x5ac00000, sf, dn, nil},
	clz:          {0x5ac01000, sf, dn, nil},
	csel:         {0x1a800000, sf, dnm | conditional, nil},
	csinc:        {0x1a800400, sf, dnm | conditional, nil},
	csneg:        {0x5a800400, sf, dnm | conditional, nil},

	// Dst is the register that is loaded or stored. putAccess adds the index or the offset.
	ldr:       {0x38400000, 0, dn | accesses, nil},
	ldrSigned: {0x38c00000, 0, dn | accesses, nil},
	str:       {0x38000000, 0, dn | accesses, nil},
	vldr:      {0x3c400000, 0, dn | accesses, nil},
	vstr:      {0x3c000000, 0, dn | accesses, nil},
	ldaxr:     {0x085ffc00, 0, dn | accesses, nil},
	stlxr:     {0x0800fc00, 0, dnm | accesses, nil}, // Src[1] is set to 0 if it stored
	dmb:       {0xd5033abf, 0, 0, nil},              // of stores, in the inner shareable domain

	adrp:  {0x90000000, 0, rd, pageDistance},
	b:     {0x14000000, 0, 0, farDistance},
	bl:    {0x94000000, 0, 0, farDistance},
	bCond: {0x54000000, 0, 0, conditionAndDistance},
	cbnz:  {0x35000000, 0, rd, nearDistance}, // tests Dst
	blr:   {0xd63f0000, 0, rn, nil},
	ret:   {0xd65f03c0, 0, 0, nil},
	nop:   {0xd503201f, 0, 0, nil},
	brk:   {0xd4200000, 0, 0, nil},

	fadd:          {0x1e202800, double, dnm, nil},
	fsub:          {0x1e203800, double, dnm, nil},
	fmul:          {0x1e200800, double, dnm, nil},
	fdiv:          {0x1e201800, double, dnm, nil},
	fmin:          {0x1e205800, double, dnm, nil},
	fmax:          {0x1e204800, double, dnm, nil},
	fminnm:        {0x1e207800, double, dnm, nil},
	fmaxnm:        {0x1e206800, double, dnm, nil},
	fabs:          {0x1e20c000, double, dn, nil},
	fneg:          {0x1e214000, double, dn, nil},
	fsqrt:         {0x1e21c000, double, dn, nil},
	frintn:        {0x1e244000, double, dn, nil},
	frintp:        {0x1e24c000, double, dn, nil},
	frintm:        {0x1e254000, double, dn, nil},
	frintz:        {0x1e25c000, double, dn, nil},
	fmadd:         {0x1f000000, double, dnma, nil},
	fmsub:         {0x1f008000, double, dnma, nil},
	fnmadd:        {0x1f200000, double, dnma, nil},
	fnmsub:        {0x1f208000, double, dnma, nil},
	fcmp:          {0x1e202000, double, rn | rm, nil},
	fcmpZero:      {0x1e202008, double, rn, nil},
	fcsel:         {0x1e200c00, double, dnm | conditional, nil},
	fcvt:          {0x1e624000, double | 1<<15, dn, nil}, // from the other precision
	scvtfSingle:   {0x1e220000, sf, dn, nil},             // in these four, Size is the integer's
	scvtfDouble:   {0x1e620000, sf, dn, nil},
	fcvtzsSingle:  {0x1e380000, sf, dn, nil},
	fcvtzsDouble:  {0x1e780000, sf, dn, nil},
	fmovToGeneral: {0x1e260000, sf | double, dn, nil},
	fmovToVector:  {0x1e270000, sf | double, dn, nil},

	vfadd:       {0x4e20d400, double, dnm, nil},
	vfsub:       {0x4ea0d400, double, dnm, nil},
	vfmul:       {0x6e20dc00, double, dnm, nil},
	vfdiv:       {0x6e20fc00, double, dnm, nil},
	vfmin:       {0x4ea0f400, double, dnm, nil},
	vfmax:       {0x4e20f400, double, dnm, nil},
	vfminnm:     {0x4ea0c400, double, dnm, nil},
	vfmaxnm:     {0x4e20c400, double, dnm, nil},
	vfabs:       {0x4ea0f800, double, dn, nil},
	vfneg:       {0x6ea0f800, double, dn, nil},
	vfsqrt:      {0x6ea1f800, double, dn, nil},
	vfrintn:     {0x4e218800, double, dn, nil},
	vfrintp:     {0x4ea18800, double, dn, nil},
	vfrintm:     {0x4e219800, double, dn, nil},
	vfrintz:     {0x4ea19800, double, dn, nil},
	vfmla:       {0x4e20cc00, double, dnm | updates, nil},
	vfmls:       {0x4ea0cc00, double, dnm | updates, nil},
	vfmulScalar: {0x4f809000, double, dnm, nil}, // in these three, Src[1] is a scalar
	vfmlaScalar: {0x4f801000, double, dnm | updates, nil},
	vfmlsScalar: {0x4f805000, double, dnm | updates, nil},
	vfcmeq:      {0x4e20e400, double, dnm, nil},
	vfcmge:      {0x6e20e400, double, dnm, nil},
	vfcmgt:      {0x6ea0e400, double, dnm, nil},
	vscvtf:      {0x4e21d800, double, dn, nil},
	vfcvtzs:     {0x4ea1b800, double, dn, nil},
	vfcvtl:      {0x0e617800, 0, dn, whichHalf},
	vfcvtn:      {0x0e616800, 0, dn, nil},
	vfcvtn2:     {0x4e616800, 0, dn | updates, nil},

	vadd:    {0x4ea08400, double, dnm, nil},
	vsub:    {0x6ea08400, double, dnm, nil},
	vmul:    {0x4ea09c00, 0, dnm, nil},
	vmla:    {0x4ea09400, 0, dnm | updates, nil},
	vmls:    {0x6ea09400, 0, dnm | updates, nil},
	vsmull:  {0x0ea0c000, 0, dnm, whichHalf},
	vneg:    {0x6ea0b800, double, dn, nil},
	vabs:    {0x4ea0b800, double, dn, nil},
	vsmin:   {0x4ea06c00, 0, dnm, nil},
	vsmax:   {0x4ea06400, 0, dnm, nil},
	vuminp:  {0x6ea0ac00, 0, dnm, nil},
	vumaxp:  {0x6ea0a400, 0, dnm, nil},
	vaddv:   {0x4eb1b800, 0, dn, nil},
	vcmeq:   {0x6ea08c00, double, dnm, nil},
	vcmge:   {0x4ea03c00, double, dnm, nil},
	vcmgt:   {0x4ea03400, double, dnm, nil},
	vcmhi:   {0x6ea03400, double, dnm, nil},
	vsshl:   {0x4ea04400, double, dnm, nil},
	vushl:   {0x6ea04400, double, dnm, nil},
	vshl:    {0x4f005400, 0, dn, leftShiftOfLanes},
	vsshr:   {0x4f000400, 0, dn, rightShiftOfLanes},
	vushr:   {0x6f000400, 0, dn, rightShiftOfLanes},
	vsxtl8:  {0x0f08a400, 0, dn, nil},
	vuxtl8:  {0x2f08a400, 0, dn, nil},
	vsxtl16: {0x0f10a400, 0, dn, nil},
	vuxtl16: {0x2f10a400, 0, dn, nil},
	vsxtl32: {0x0f20a400, 0, dn, whichHalf},
	vxtn8:   {0x0e212800, 0, dn, nil},
	vxtn16:  {0x0e612800, 0, dn, nil},
	vsqxtn:  {0x0ea14800, 0, dn, nil},
	vsqxtn2: {0x4ea14800, 0, dn | updates, nil},
	vand:    {0x4e201c00, 0, dnm, nil},
	vbic:    {0x4e601c00, 0, dnm, nil},
	vorr:    {0x4ea01c00, 0, dnm, nil},
	veor:    {0x6e201c00, 0, dnm, nil},
	vnot:    {0x6e205800, 0, dn, nil},
	vbsl:    {0x6e601c00, 0, dnm | updates, nil},
	vbit:    {0x6ea01c00, 0, dnm | updates, nil},
	vbif:    {0x6ee01c00, 0, dnm | updates, nil},

	vmovi:       {0x4f000400, 0, rd, shiftedByte},
	vmvni:       {0x6f000400, 0, rd, shiftedByte},
	vmoviBytes:  {0x6f00e400, 0, rd, byteMask},
	vfmovImm:    {0x4f00f400, 1 << 29, rd, shortFloat},
	vdup:        {0x4e000400, 0, dn, oneLane},
	vdupGeneral: {0x4e040c00, 0xc << 16, dn, nil},
	vdupScalar:  {0x5e000400, 0, dn, oneLane},
	vins:        {0x6e000400, 0, dn | updates, twoLanes},
	vinsGeneral: {0x4e001c00, 0, dn | updates, oneLane},
	vumov:       {0x0e003c00, 1 << 30, dn, oneLane},
	vzip1:       {0x4e803800, double, dnm, nil},
	vzip2:       {0x4e807800, double, dnm, nil},
	vuzp1:       {0x4e801800, double, dnm, nil},
	vuzp2:       {0x4e805800, double, dnm, nil},
	vtrn1:       {0x4e802800, double, dnm, nil},
	vtrn2:       {0x4e806800, double, dnm, nil},
	vext:        {0x6e000000, 0, dnm, firstByte},
	vrev64:      {0x4ea00800, 0, dn, nil},
	vtbl:        {0x4e000000, 0, dnm, nil},
	vtbx:        {0x4e001000, 0, dnm | updates, nil},
}
