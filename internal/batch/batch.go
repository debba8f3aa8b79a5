// Package batch does one piece of work for each of many files, several at a time, and can take up where it was killed.
//
// A file's failure is reported, and stops nothing. What the work prints comes out whole and in the order of the files.
// A journal notes each output before it is begun, and each file once its outputs are in place and its text is
// printed. So a kill at any moment loses nothing: at worst a file is done again.
//
// There is no scheduler, and processes do not talk. Each task of a job array works out the same list, takes
// its Share, and writes a log of its own, so the file system needs neither locks nor atomic appends.
package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// Resume says which finished files are skipped.
type Resume uint8

// The rules. A file whose input or outputs have changed since is never skipped.
const (
	// Afresh skips none, and forgets them.
	Afresh Resume = iota
	// SameVersion skips those that this version of the work has finished.
	SameVersion
	// AnyVersion skips those that any version has.
	AnyVersion
)

// Batch describes the files and how to go through them.
type Batch struct {
	// Patterns name the files, with *, ?, [a-z], {a,b} and ** for any folders.
	Patterns []string
	// Command tells this batch from others with the same patterns. Version changes when the work does.
	Command []string
	Version string
	// Journal is the folder for the journals of all batches.
	Journal string
	Resume  Resume
	Share   Share
	// Jobs is the most files that are worked on at once.
	Jobs int

	Stdout, Stderr io.Writer
	// Progress is told how many files have been dealt with.
	Progress func(done, total int)
}

// Item is one file, with the writers for what its work prints.
type Item struct {
	Path string
	// Name is the path below the folder that all the files have in common.
	Name string
	// Worker is less than Jobs. Items with the same one never overlap.
	Worker         int
	Stdout, Stderr io.Writer
}

// Work deals with a file. It must write its outputs through package datafile, with the context.
type Work func(ctx context.Context, item Item) error

// Failure is the error of one file.
type Failure struct {
	Path string
	Err  error
}

// Failures is the error of a batch in which files have failed. They are in order.
type Failures []Failure

// Error names each file on a line of its own.
func (list Failures) Error() string {
	var text strings.Builder
	text.WriteString(count(len(list)) + " failed:")
	for _, f := range list {
		text.WriteString("\n  " + f.Path)
	}
	return text.String()
}

func count(files int) string {
	if files == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", files)
}

// Run does the work for the batch's share of the files. If some fail, the error wraps Failures.
func (b *Batch) Run(ctx context.Context, work Work) error {
	// The list comes first: an output that is in it has then been noted in the journal.
	all, err := match(b.Patterns)
	if err != nil {
		return err
	}
	past, err := readJournal(b.folder(), b.Resume != Afresh)
	if err != nil {
		return fmt.Errorf("cannot read the journal: %w", err)
	}
	inputs, outputs := past.separate(all)
	if len(outputs) > 0 {
		b.say("leaving out %s that this batch has written", count(len(outputs)))
	}
	mine := b.Share.of(inputs)
	if b.Share.Count > 1 {
		b.say("share %d of %d has %d of %s", b.Share.Index+1, b.Share.Count, len(mine), count(len(inputs)))
	}
	r := newRunner(b, work, inputs)
	pending := mine
	if b.Resume != Afresh {
		pending = b.unfinished(mine, past, r.owners)
	}
	if len(pending) > 0 || b.Resume == Afresh {
		if r.log, err = b.startLog(past, outputs); err != nil {
			return fmt.Errorf("cannot write the journal: %w; --journal names another folder for it", err)
		}
		err = cmp.Or(r.run(ctx, pending, len(mine)), r.log.close())
	}
	b.say("%d of %s finished%s", len(mine)-len(pending)+r.succeeded, count(len(mine)), earlier(len(mine)-len(pending)))
	if ctx.Err() != nil && r.succeeded+len(r.failures) < len(pending) {
		err = interrupted{ctx.Err()}
	}
	if r.failures != nil {
		return errors.Join(r.failures, err)
	}
	return err
}

type interrupted struct{ error }

func (interrupted) Error() string   { return "interrupted; --resume does the rest" }
func (i interrupted) Unwrap() error { return i.error }

func earlier(skipped int) string {
	if skipped == 0 {
		return ""
	}
	return fmt.Sprintf(", %d of them earlier", skipped)
}

// unfinished returns the files that are still to do, and notes the outputs of the others in owners.
func (b *Batch) unfinished(files []file, past *history, owners map[string]string) (pending []file) {
	outdated := 0
	for _, f := range files {
		past.removeLeftovers(f.key)
		switch done := past.finished(f.key, b.Version); {
		case done == nil:
			pending = append(pending, f)
		case done.version != b.Version && b.Resume == SameVersion:
			pending = append(pending, f)
			outdated++
		default:
			for _, output := range done.stamps[1:] {
				owners[output.path] = f.key
			}
		}
	}
	if outdated > 0 {
		b.say("doing %s again, as the program has changed; --resume=any skips such files", count(outdated))
	}
	return pending
}

// say writes a remark. One that cannot be written is no reason to stop.
func (b *Batch) say(format string, args ...any) { _, _ = fmt.Fprintf(b.Stderr, format+"\n", args...) }
