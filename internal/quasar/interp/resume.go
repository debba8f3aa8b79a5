package interp

import (
	"github.com/blazar-lang/blazar/internal/quasar/syntax"
	"github.com/blazar-lang/blazar/internal/quasar/value"
)

// Leg is a part of the round of a loop that the accelerator has left unfinished: some statements, or else the rounds
// that an inner *syntax.For or While has yet to run.
type Leg struct {
	Statements []syntax.Stmt
	Loop       syntax.Stmt
	Rounds     value.Range // of a For
}

// resumer compiles the legs of one loop when they are first needed.
type resumer struct {
	*compiler
	lists map[syntax.Stmt]block // by first statement
	loops map[syntax.Stmt]func(*frame, value.Range) flow
	ends  map[syntax.Node]*point
}

// finish runs the legs in order, and returns how control leaves the round.
func (r *resumer) finish(f *frame, legs []Leg) (next flow) {
	for _, leg := range legs {
		switch {
		case leg.Loop != nil && next >= breaking:
			next = afterLoop(next)
		case leg.Loop != nil:
			r.endRound(f, leg.Loop)
			next = r.loop(leg.Loop)(f, leg.Rounds)
		case next == proceeding:
			next = r.list(leg.Statements).run(f)
		}
	}
	return next
}

// endRound passes the point at the end of a loop.
func (r *resumer) endRound(f *frame, loop syntax.Node) {
	if r.ends == nil {
		r.ends = map[syntax.Node]*point{}
	}
	if _, known := r.ends[loop]; !known {
		r.ends[loop] = r.endOf(loop)
	}
	r.ends[loop].pass(f)
}

func (r *resumer) list(statements []syntax.Stmt) block {
	if r.lists == nil {
		r.lists = map[syntax.Stmt]block{}
	}
	if _, known := r.lists[statements[0]]; !known {
		r.blocks++ // as inside the loop
		r.lists[statements[0]] = r.block(statements)
		r.blocks--
	}
	return r.lists[statements[0]]
}

func (r *resumer) loop(s syntax.Stmt) func(*frame, value.Range) flow {
	if r.loops == nil {
		r.loops = map[syntax.Stmt]func(*frame, value.Range) flow{}
	}
	if r.loops[s] == nil {
		r.blocks++
		if counted, ok := s.(*syntax.For); ok {
			r.loops[s] = r.rounds(counted, r.storeName(counted.Var), r.block(counted.Body))
		} else {
			whole := r.stmt(s)
			r.loops[s] = func(f *frame, _ value.Range) flow { return whole(f) }
		}
		r.blocks--
	}
	return r.loops[s]
}
