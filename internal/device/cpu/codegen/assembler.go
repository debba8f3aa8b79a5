package codegen

import "slices"

// Label names a place in the code or in the constant pool.
type Label int32

// Assembler collects a module's bytes. Jumps and alignment take their room only in finish, when distances
// are known.
type Assembler struct {
	// Code is where a Target appends.
	Code []byte

	target      Target
	pool        *pool
	marks       []mark
	labels      []int // final offsets
	outOfLine   []func()
	overflow    Label
	interrupted Label
}

// mark is a place in Code whose final form depends on the layout.
type mark struct {
	kind  markKind
	cond  Cond
	label Label // for an alignment or the start of a loop, the multiple
	at    int32 // in Code
	size  int32 // of what is inserted there
}

type markKind uint8

const (
	markLabel markKind = iota
	markJump
	markReference
	markAlignment
	markLoopStart
	markLoopEnd
)

// NewLabel returns a label that Bind must place.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, 0)
	return Label(len(a.labels) - 1)
}

// Bind places a label at the end of the code.
func (a *Assembler) Bind(l Label) { a.mark(markLabel, Always, l) }

func (a *Assembler) newBoundLabel() Label {
	l := a.NewLabel()
	a.Bind(l)
	return l
}

// Jump appends a jump that is taken if cond holds.
func (a *Assembler) Jump(cond Cond, to Label) { a.mark(markJump, cond, to) }

// Refer notes that the bytes appended next refer to a label. Target.Patch completes them.
func (a *Assembler) Refer(to Label) { a.mark(markReference, Always, to) }

// OutOfLine appends a jump, taken if cond holds, to code that comes after the function and then jumps back.
// Emit assembles that code, and may jump to back early.
func (a *Assembler) OutOfLine(cond Cond, emit func(back Label)) {
	away := a.NewLabel()
	a.Jump(cond, away)
	back := a.newBoundLabel()
	a.outOfLine = append(a.outOfLine, func() {
		a.Bind(away)
		emit(back)
		a.Jump(Always, back)
	})
}

func (a *Assembler) appendOutOfLine() {
	for _, emit := range a.outOfLine {
		emit()
	}
	a.outOfLine = nil
}

func (a *Assembler) align(multiple int) { a.mark(markAlignment, Always, Label(multiple)) }

func (a *Assembler) mark(kind markKind, cond Cond, l Label) {
	a.marks = append(a.marks, mark{kind: kind, cond: cond, label: l, at: int32(len(a.Code))})
}

// Overflow returns the code that reports a stack overflow in the current function.
func (a *Assembler) Overflow() Label { return a.overflow }

// Interrupted returns the code that abandons an interrupted call.
func (a *Assembler) Interrupted() Label { return a.interrupted }

// Constant returns the bytes of the constant number n: 4 or more, and 8 for a general register.
func (a *Assembler) Constant(n int) []byte { return a.pool.entries[n].data }

// ConstantLabel returns the place in the pool of the constant number n, which is aligned to its size.
func (a *Assembler) ConstantLabel(n int) Label {
	entry := &a.pool.entries[n]
	if !entry.placed {
		entry.label, entry.placed = a.NewLabel(), true
	}
	return entry.label
}

// Repeated returns the number of a constant of size bytes that the constant number n consists of, if there is one.
func (a *Assembler) Repeated(n, size int) (unit int, ok bool) {
	data := a.Constant(n)
	if len(data) <= size || !slices.Equal(data[size:], data[:len(data)-size]) {
		return 0, false
	}
	return a.pool.intern(data[:size]), true
}

// pool numbers the distinct constants of a module.
type pool struct {
	numbers map[string]int
	entries []poolEntry
}

type poolEntry struct {
	data   []byte
	label  Label
	placed bool
}

func (p *pool) intern(data []byte) int {
	n, ok := p.numbers[string(data)]
	if !ok {
		n = len(p.entries)
		p.numbers[string(data)] = n
		p.entries = append(p.entries, poolEntry{data: slices.Clone(data)})
	}
	return n
}

// appendPool appends the constants that the code refers to, largest first so that all stay aligned.
func (a *Assembler) appendPool() {
	const cacheLine = 64
	a.align(cacheLine)
	for size := cacheLine; size > 0; size /= 2 {
		for _, entry := range a.pool.entries {
			if entry.placed && len(entry.data) == size {
				a.Bind(entry.label)
				a.Code = append(a.Code, entry.data...)
			}
		}
	}
}

// finish returns the final bytes, and leaves each label's offset in labels.
func (a *Assembler) finish() []byte {
	size := a.placeLabels()
	for a.growJumps() {
		size = a.placeLabels()
	}
	code, copied := make([]byte, 0, size), int32(0)
	for _, m := range a.marks {
		code, copied = append(code, a.Code[copied:m.at]...), m.at
		end := len(code) + int(m.size)
		if m.kind == markJump {
			code = a.target.AppendJump(code, m.cond, a.labels[m.label]-len(code))
		}
		if len(code) < end {
			code = a.target.AppendPadding(code, end-len(code))
		}
	}
	code = append(code, a.Code[copied:]...)
	inserted := int32(0)
	for _, m := range a.marks {
		if m.kind == markReference {
			a.target.Patch(code, int(m.at+inserted), a.labels[m.label])
		}
		inserted += m.size
	}
	return code
}

// placeLabels lays the code out with the jumps' present sizes, and returns its length.
func (a *Assembler) placeLabels() int {
	inserted := int32(0)
	for i := range a.marks {
		switch m := &a.marks[i]; m.kind {
		case markLabel:
			a.labels[m.label] = int(m.at + inserted)
		case markAlignment:
			m.size = -(m.at + inserted) & (int32(m.label) - 1)
		case markLoopStart:
			m.size = loopPadding(a.marks[i:], m.at+inserted)
		}
		inserted += a.marks[i].size
	}
	return len(a.Code) + int(inserted)
}

// loopPadding returns the bytes to put before the loop that starts with the first mark, which is at an offset: none,
// unless moving it to the next boundary makes it cross one fewer.
func loopPadding(marks []mark, offset int32) int32 {
	multiple, length := int32(marks[0].label), int32(0)
	for _, m := range marks[1:] {
		if m.kind == markLoopEnd {
			length += m.at - marks[0].at
			break
		}
		length += m.size
	}
	const longest = 8 // pieces; one more hardly slows a longer loop
	if (offset%multiple+length-1)/multiple == (length-1)/multiple || length > longest*multiple {
		return 0
	}
	return -offset & (multiple - 1)
}

// growJumps lengthens the jumps that do not reach. None ever shrinks, so repeating it ends.
func (a *Assembler) growJumps() (grown bool) {
	scratch := make([]byte, 0, 16)
	inserted := int32(0)
	for i := range a.marks {
		m := &a.marks[i]
		at := int(m.at + inserted)
		inserted += m.size
		if m.kind != markJump {
			continue
		}
		if size := int32(len(a.target.AppendJump(scratch, m.cond, a.labels[m.label]-at))); size > m.size {
			m.size, grown = size, true
		}
	}
	return grown
}
