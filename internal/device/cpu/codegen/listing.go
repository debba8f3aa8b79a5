package codegen

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/blazar-lang/blazar/internal/ir"
	"github.com/blazar-lang/blazar/internal/source"
)

// endOfCode names the label after the last instruction.
const endOfCode = ".end"

// notes is what a listing needs to know besides the bytes.
type notes struct {
	sites  []*source.Site // by Inst.Origin, less one
	names  []note
	lines  []note
	recent string // the last of the lines in this function
}

type note struct {
	at   Label
	text string
}

func (m *module) name(at Label, name string) {
	if m.notes != nil {
		m.notes.names, m.notes.recent = append(m.notes.names, note{at, name}), ""
	}
}

// noteOrigin records the source line of the next instruction, if it differs from that of the last.
func (m *module) noteOrigin(origin int32) {
	if origin == 0 {
		return
	}
	span := m.notes.sites[origin-1].Span
	if span.File == nil {
		return
	}
	line, _ := span.Position()
	if text := fmt.Sprintf("%s:%d: %s", span.File.Name, line, strings.TrimSpace(span.File.Line(line))); text != m.notes.recent {
		m.notes.lines, m.notes.recent = append(m.notes.lines, note{m.assembler.newBoundLabel(), text}), text
	}
}

// Listing returns as text the code that Compile makes, with labels, source lines and the constant pool.
func Listing(target Target, program *ir.Module) (string, error) {
	m := newModule(target)
	m.notes = &notes{}
	code, err := m.compile(program)
	if err != nil {
		return "", err
	}
	a := m.assembler
	names, lines := a.byOffset(m.notes.names), a.byOffset(m.notes.lines)
	end := a.labels[m.notes.names[len(m.notes.names)-1].at]
	delete(names, end)
	a.nameJumpTargets(names)
	constants := a.nameConstants(names)
	name := func(offset int) string {
		if name, ok := names[offset]; ok {
			return name
		}
		return fmt.Sprintf("%#x", offset)
	}

	var out strings.Builder
	for at := 0; at < end; {
		if name, ok := names[at]; ok {
			fmt.Fprintf(&out, "%s:\n", name)
		}
		if line, ok := lines[at]; ok {
			fmt.Fprintf(&out, "\t; %s\n", line)
		}
		text, length := target.Disassemble(code.Bytes, at, name)
		fmt.Fprintf(&out, "\t%s\n", text)
		at += length
	}
	return out.String() + constants, nil
}

func (a *Assembler) byOffset(notes []note) map[int]string {
	texts := make(map[int]string, len(notes))
	for _, n := range notes {
		texts[a.labels[n.at]] = n.text
	}
	return texts
}

func (a *Assembler) nameJumpTargets(names map[int]string) {
	targets := map[int]bool{}
	for _, m := range a.marks {
		if m.kind == markJump && names[a.labels[m.label]] == "" {
			targets[a.labels[m.label]] = true
		}
	}
	for i, offset := range slices.Sorted(maps.Keys(targets)) {
		names[offset] = fmt.Sprintf(".L%d", i+1)
	}
}

// nameConstants returns the text of the pool, as 32-bit words.
func (a *Assembler) nameConstants(names map[int]string) string {
	var out strings.Builder
	for n, entry := range a.pool.entries {
		if !entry.placed {
			continue
		}
		names[a.labels[entry.label]] = fmt.Sprintf(".C%d", n)
		fmt.Fprintf(&out, ".C%d:\t", n)
		var words []string
		for word := range slices.Chunk(entry.data, 4) {
			words = append(words, fmt.Sprintf("%02x%02x%02x%02x", word[3], word[2], word[1], word[0]))
		}
		fmt.Fprintln(&out, strings.Join(words, " "))
	}
	return out.String()
}
