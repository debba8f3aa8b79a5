package amd64

// form is the encoding of an instruction.
type form struct {
	space  space
	opcode byte
	fields fields
	traits traits
}

// space is a prefix and an opcode map.
type space uint8

const (
	p66 space = iota + 1
	pF3
	pF2

	prefixBits space = 3
	m0F        space = 1 << 2
	m0F38      space = 2 << 2
	m0F3A      space = 3 << 2
)

// fields says which operands go into ModRM.reg, VEX.vvvv and ModRM.rm.
type fields struct{ reg, vvvv, rm field }

type field uint8

const (
	unused field = iota
	dst          // or memory, if there is no Dst
	src0
	src1
	other // the one of two sources that is not Dst
	mem
	digit // plus n: the opcode extension /n
)

// The usual fields, named after the order of the operands.
var (
	rm    = fields{reg: dst, rm: src0}
	mr    = fields{reg: src0, rm: dst}
	rvm   = fields{dst, src0, src1}
	rmv   = fields{dst, src1, src0}
	inOut = fields{reg: dst, rm: other}
	reads = fields{reg: src0, rm: src1}
	store = fields{reg: src0, rm: mem}
)

type traits uint32

const (
	vex          traits = 1 << iota
	evex                // has no other prefix than EVEX
	long                // VEX.L is set
	noMemory            // ModRM.rm is always a register
	merges              // a mask never clears lanes
	sized               // Size 8 sets W, and 2 the operand-size prefix
	wide                // W is set
	byteReg             // ModRM.reg is a byte register
	byteRM              // and ModRM.rm
	locked              // has the lock prefix
	commutes            // Src[0] and Src[1] may change places
	imm8                // ends with Imm as a byte
	imm32               // ends with Imm in 32 bits
	shortens            // has, at opcode+2, a form with an 8-bit immediate
	is4                 // ends with Src[2] as a byte
	conditional         // Cond is added to the opcode
	formatPrefix        // the format is the prefix
	formatOpcode        // the format is added to the opcode
	doubleOpcode        // a format of doubles adds 1 to the opcode
	doublePrefix        // or has the prefix 66
	doubleW             // or sets W
	fusedOpcode         // a scalar format adds 1 to the opcode, and Imm is added too

	commutative = vex | commutes
	maskLogic   = vex | long | noMemory
	arithmetic  = sized | imm32 | shortens
)

var forms = [firstSequence]form{
	mov:          {0, 0x8b, rm, sized},
	movStore:     {0, 0x89, store, sized},
	movStore8:    {0, 0x88, store, byteReg},
	movStoreImm:  {0, 0xc7, fields{reg: digit, rm: mem}, sized | imm32},
	movStoreImm8: {0, 0xc6, fields{reg: digit, rm: mem}, imm8},
	movsx8:       {m0F, 0xbe, rm, byteRM},
	movzx8:       {m0F, 0xb6, rm, byteRM},
	movsx16:      {m0F, 0xbf, rm, 0},
	movzx16:      {m0F, 0xb7, rm, 0},
	movsxd:       {0, 0x63, rm, wide},
	lea:          {0, 0x8d, fields{reg: dst, rm: mem}, sized},
	addTo:        {0, 0x03, inOut, sized},
	sub:          {0, 0x2b, inOut, sized},
	and:          {0, 0x23, inOut, sized},
	or:           {0, 0x0b, inOut, sized},
	xor:          {0, 0x33, inOut, sized},
	imul:         {m0F, 0xaf, inOut, sized},
	addStore:     {0, 0x01, store, sized},
	subStore:     {0, 0x29, store, sized},
	andStore:     {0, 0x21, store, sized},
	orStore:      {0, 0x09, store, sized},
	xorStore:     {0, 0x31, store, sized},
	addToImm:     {0, 0x81, fields{reg: digit, rm: dst}, arithmetic},
	andImm:       {0, 0x81, fields{reg: digit + 4, rm: dst}, arithmetic},
	orImm:        {0, 0x81, fields{reg: digit + 1, rm: dst}, arithmetic},
	xorImm:       {0, 0x81, fields{reg: digit + 6, rm: dst}, arithmetic},
	imulImm:      {0, 0x69, rm, arithmetic},
	shlImm:       {0, 0xc1, fields{reg: digit + 4, rm: dst}, sized | imm8},
	shrImm:       {0, 0xc1, fields{reg: digit + 5, rm: dst}, sized | imm8},
	sarImm:       {0, 0xc1, fields{reg: digit + 7, rm: dst}, sized | imm8},
	btcImm:       {m0F, 0xba, fields{reg: digit + 7, rm: dst}, sized | imm8},
	neg:          {0, 0xf7, fields{reg: digit + 3, rm: dst}, sized},
	not:          {0, 0xf7, fields{reg: digit + 2, rm: dst}, sized},
	idiv:         {0, 0xf7, fields{reg: digit + 7, rm: src0}, sized},
	cmp:          {0, 0x3b, reads, sized},
	cmpReversed:  {0, 0x39, fields{reg: src1, rm: src0}, sized},
	cmpImm:       {0, 0x81, fields{reg: digit + 7, rm: src0}, arithmetic},
	cmpByteImm:   {0, 0x80, fields{reg: digit + 7, rm: mem}, imm8},
	test:         {0, 0x85, reads, sized | commutes},
	testImm:      {0, 0xf7, fields{reg: digit, rm: src0}, sized | imm32},
	cmov:         {m0F, 0x40, inOut, sized | conditional},
	setByte:      {m0F, 0x90, fields{reg: digit, rm: dst}, byteRM | conditional},
	tzcnt:        {pF3 | m0F, 0xbc, rm, sized},
	andn:         {m0F38, 0xf2, rvm, vex | sized},
	blsr:         {m0F38, 0xf3, fields{digit + 1, dst, src0}, vex | sized},
	shlx:         {p66 | m0F38, 0xf7, rmv, vex | sized},
	shrx:         {pF2 | m0F38, 0xf7, rmv, vex | sized},
	sarx:         {pF3 | m0F38, 0xf7, rmv, vex | sized},
	xadd:         {m0F, 0xc1, store, sized | locked},
	cmpxchg:      {m0F, 0xb1, store, sized | locked},
	cmpxchg8:     {m0F, 0xb0, store, byteReg | locked},
	callIndirect: {0, 0xff, fields{reg: digit + 2, rm: mem}, 0},
	prefetch:     {m0F, 0x18, fields{reg: digit + 1, rm: mem}, 0},

	vcopy:           {m0F, 0x28, rm, vex | doublePrefix | noMemory},
	vload:           {m0F, 0x10, fields{reg: dst, rm: mem}, vex | formatPrefix},
	vstore:          {m0F, 0x11, store, vex | formatPrefix},
	vstoreStreaming: {m0F, 0x2b, store, vex},
	vloadMasked:     {p66 | m0F38, 0x2c, fields{dst, src0, mem}, vex | doubleOpcode},
	vstoreMasked:    {p66 | m0F38, 0x2e, fields{src0, src1, mem}, vex | doubleOpcode},
	vgather:         {p66 | m0F38, 0x92, fields{dst, src0, mem}, vex | doubleW},
	vmovToVector:    {p66 | m0F, 0x6e, rm, vex | sized},
	vmovToGeneral:   {p66 | m0F, 0x7e, mr, vex | sized},
	vadd:            {m0F, 0x58, rvm, commutative | formatPrefix},
	vsub:            {m0F, 0x5c, rvm, vex | formatPrefix},
	vmul:            {m0F, 0x59, rvm, commutative | formatPrefix},
	vdiv:            {m0F, 0x5e, rvm, vex | formatPrefix},
	vmin:            {m0F, 0x5d, rvm, vex | formatPrefix},
	vmax:            {m0F, 0x5f, rvm, vex | formatPrefix},
	vsqrt:           {m0F, 0x51, rm, vex | formatPrefix},
	vsqrtScalar:     {m0F, 0x51, fields{dst, src0, src0}, vex | formatPrefix},
	vround:          {p66 | m0F3A, 0x08, rm, vex | formatOpcode | imm8},
	vroundScalar:    {p66 | m0F3A, 0x08, fields{dst, src0, src0}, vex | formatOpcode | imm8},
	vcmp:            {m0F, 0xc2, rvm, vex | formatPrefix | imm8},
	vucomis:         {m0F, 0x2e, reads, vex | doublePrefix},
	vfma132:         {p66 | m0F38, 0x98, rvm, vex | doubleW | fusedOpcode},
	vfma213:         {p66 | m0F38, 0xa8, rvm, vex | doubleW | fusedOpcode},
	vfma231:         {p66 | m0F38, 0xb8, rvm, vex | doubleW | fusedOpcode},
	vand:            {m0F, 0x54, rvm, commutative | doublePrefix},
	vandn:           {m0F, 0x55, rvm, vex | doublePrefix},
	vxor:            {m0F, 0x57, rvm, commutative | doublePrefix},
	vblendvps:       {p66 | m0F3A, 0x4a, rvm, vex | is4},
	vtestps:         {p66 | m0F38, 0x0e, reads, vex},
	vmovmsk:         {m0F, 0x50, rm, vex | doublePrefix},
	vcvtFloat:       {m0F, 0x5a, rm, vex | formatPrefix},
	vcvtFloatScalar: {m0F, 0x5a, fields{dst, src0, src0}, vex | formatPrefix},
	vcvtsi2f:        {m0F, 0x2a, rvm, vex | sized | formatPrefix},
	vcvttf2si:       {m0F, 0x2c, rm, vex | sized | formatPrefix},
	vcvtdq2ps:       {m0F, 0x5b, rm, vex},
	vcvttps2dq:      {pF3 | m0F, 0x5b, rm, vex},
	vcvtdq2pd:       {pF3 | m0F, 0xe6, rm, vex},
	vcvttpd2dq:      {p66 | m0F, 0xe6, rm, vex},

	vpaddd:    {p66 | m0F, 0xfe, rvm, commutative},
	vpaddq:    {p66 | m0F, 0xd4, rvm, commutative},
	vpsubd:    {p66 | m0F, 0xfa, rvm, vex},
	vpsubq:    {p66 | m0F, 0xfb, rvm, vex},
	vpmulld:   {p66 | m0F38, 0x40, rvm, commutative},
	vpmuldq:   {p66 | m0F38, 0x28, rvm, commutative},
	vpabsd:    {p66 | m0F38, 0x1e, rm, vex},
	vpminsd:   {p66 | m0F38, 0x39, rvm, commutative},
	vpmaxsd:   {p66 | m0F38, 0x3d, rvm, commutative},
	vpmaxud:   {p66 | m0F38, 0x3f, rvm, commutative},
	vpand:     {p66 | m0F, 0xdb, rvm, commutative},
	vpandn:    {p66 | m0F, 0xdf, rvm, vex},
	vpor:      {p66 | m0F, 0xeb, rvm, commutative},
	vpxor:     {p66 | m0F, 0xef, rvm, commutative},
	vpcmpeqd:  {p66 | m0F, 0x76, rvm, commutative},
	vpcmpeqq:  {p66 | m0F38, 0x29, rvm, commutative},
	vpcmpgtd:  {p66 | m0F, 0x66, rvm, vex},
	vpcmpgtq:  {p66 | m0F38, 0x37, rvm, vex},
	vpblendvb: {p66 | m0F3A, 0x4c, rvm, vex | is4},
	vpslld:    {p66 | m0F, 0x72, fields{digit + 6, dst, src0}, vex | imm8},
	vpsllq:    {p66 | m0F, 0x73, fields{digit + 6, dst, src0}, vex | imm8},
	vpsrld:    {p66 | m0F, 0x72, fields{digit + 2, dst, src0}, vex | imm8},
	vpsrlq:    {p66 | m0F, 0x73, fields{digit + 2, dst, src0}, vex | imm8},
	vpsrad:    {p66 | m0F, 0x72, fields{digit + 4, dst, src0}, vex | imm8},
	vpsllvd:   {p66 | m0F38, 0x47, rvm, vex},
	vpsllvq:   {p66 | m0F38, 0x47, rvm, vex | wide},
	vpsrlvd:   {p66 | m0F38, 0x45, rvm, vex},
	vpsrlvq:   {p66 | m0F38, 0x45, rvm, vex | wide},
	vpsravd:   {p66 | m0F38, 0x46, rvm, vex},
	vpmovsxbd: {p66 | m0F38, 0x21, rm, vex},
	vpmovzxbd: {p66 | m0F38, 0x31, rm, vex},
	vpmovsxwd: {p66 | m0F38, 0x23, rm, vex},
	vpmovzxwd: {p66 | m0F38, 0x33, rm, vex},
	vpmovsxdq: {p66 | m0F38, 0x25, rm, vex},

	vbroadcastss: {p66 | m0F38, 0x18, rm, vex},
	vbroadcastsd: {p66 | m0F38, 0x19, rm, vex},
	vinsertps:    {p66 | m0F3A, 0x21, rvm, vex | imm8},
	vpinsr:       {p66 | m0F3A, 0x22, rvm, vex | sized | imm8},
	vpextr:       {p66 | m0F3A, 0x16, mr, vex | sized | imm8},
	vinsertf128:  {p66 | m0F3A, 0x18, rvm, vex | imm8},
	vextractf128: {p66 | m0F3A, 0x19, mr, vex | imm8},
	vblendps:     {p66 | m0F3A, 0x0c, rvm, vex | imm8},
	vshufps:      {m0F, 0xc6, rvm, vex | imm8},
	vshufpd:      {p66 | m0F, 0xc6, rvm, vex | imm8},
	vunpcklps:    {m0F, 0x14, rvm, vex},
	vunpckhps:    {m0F, 0x15, rvm, vex},
	vpalignr:     {p66 | m0F3A, 0x0f, rvm, vex | imm8},
	vpshufb:      {p66 | m0F38, 0x00, rvm, vex},
	vpermilpsImm: {p66 | m0F3A, 0x04, rm, vex | imm8},
	vpermilps:    {p66 | m0F38, 0x0c, rvm, vex},
	vpermps:      {p66 | m0F38, 0x16, rvm, vex},
	vpermpd:      {p66 | m0F3A, 0x01, rm, vex | wide | imm8},
	vperm2f128:   {p66 | m0F3A, 0x06, rvm, vex | imm8},

	kmov:          {m0F, 0x90, rm, vex},
	kmovStore:     {m0F, 0x91, store, vex},
	kmovToMask:    {m0F, 0x92, rm, vex | noMemory},
	kmovToGeneral: {m0F, 0x93, rm, vex | noMemory | doublePrefix},
	kand:          {m0F, 0x41, rvm, maskLogic},
	kandn:         {m0F, 0x42, rvm, maskLogic},
	kor:           {m0F, 0x45, rvm, maskLogic},
	kxor:          {m0F, 0x47, rvm, maskLogic},
	kxnor:         {m0F, 0x46, rvm, maskLogic},
	knot:          {m0F, 0x44, rm, vex | noMemory},
	kunpckbw:      {p66 | m0F, 0x4b, rvm, maskLogic},
	kshiftrw:      {p66 | m0F3A, 0x30, rm, vex | noMemory | wide | imm8},
	kortest:       {m0F, 0x98, reads, vex | noMemory | doublePrefix},
	ktest:         {m0F, 0x99, reads, vex | noMemory | doublePrefix},

	vpcmp:         {p66 | m0F3A, 0x1f, rvm, evex | doubleW | imm8},
	vpcmpu:        {p66 | m0F3A, 0x1e, rvm, evex | doubleW | imm8},
	vptestm:       {p66 | m0F38, 0x27, rvm, evex | commutes | doubleW},
	vptestnm:      {pF3 | m0F38, 0x27, rvm, evex | commutes | doubleW},
	vblendm:       {p66 | m0F38, 0x65, rvm, evex | merges | doubleW},
	vpmovToVector: {pF3 | m0F38, 0x38, rm, evex | noMemory | doubleW},
	vpmovToMask:   {pF3 | m0F38, 0x39, rm, evex | noMemory | doubleW},
	vmovdqu8:      {pF2 | m0F, 0x6f, fields{reg: dst, rm: mem}, evex},
	vmovdqu16:     {pF2 | m0F, 0x6f, fields{reg: dst, rm: mem}, evex | wide},
	vpmovdb:       {pF3 | m0F38, 0x31, store, evex},
	vpmovdw:       {pF3 | m0F38, 0x33, store, evex},
	vgatherMasked: {p66 | m0F38, 0x92, fields{reg: dst, rm: mem}, evex | merges | doubleW},
	vcvtqq2pd:     {pF3 | m0F, 0xe6, rm, evex | wide},
	vcvttpd2qq:    {p66 | m0F, 0x7a, rm, evex | wide},
	vpmullq:       {p66 | m0F38, 0x40, rvm, evex | commutes | wide},
	vpabsq:        {p66 | m0F38, 0x1f, rm, evex | wide},
	vpminsq:       {p66 | m0F38, 0x39, rvm, evex | commutes | wide},
	vpmaxsq:       {p66 | m0F38, 0x3d, rvm, evex | commutes | wide},
	vpsraq:        {p66 | m0F, 0x72, fields{digit + 4, dst, src0}, evex | wide | imm8},
	vpsravq:       {p66 | m0F38, 0x46, rvm, evex | wide},
	vpternlog:     {p66 | m0F3A, 0x25, rvm, evex | doubleW | imm8},
	vpbroadcast:   {p66 | m0F38, 0x7c, rm, evex | noMemory | doubleW},
	vinsertf64x4:  {p66 | m0F3A, 0x1a, rvm, evex | wide | imm8},
	vextractf64x4: {p66 | m0F3A, 0x1b, mr, evex | wide | imm8},
	valignd:       {p66 | m0F3A, 0x03, rvm, evex | imm8},
	vshuff32x4:    {p66 | m0F3A, 0x23, rvm, evex | imm8},
	vpermt2ps:     {p66 | m0F38, 0x7f, rvm, evex},
	vpermi2ps:     {p66 | m0F38, 0x77, rvm, evex},
}
