package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/peterh/liner"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/blazar-lang/blazar"
)

// errAbandoned says that the user has pressed Ctrl-C while typing.
var errAbandoned = liner.ErrPromptAborted

// lineReader gives the lines of a session, without their endings, and then io.EOF.
type lineReader interface {
	ReadLine(prompt string) (string, error)
	io.Closer
}

func openInput(command *cobra.Command, session *blazar.Session) lineReader {
	if !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return pipe{bufio.NewReader(command.InOrStdin())}
	}
	// A Ctrl-C that comes just after a statement has ended must not end the session.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	e := &editor{State: liner.NewLiner()}
	e.SetCtrlCAborts(true)
	e.SetMultiLineMode(true)
	e.SetTabCompletionStyle(liner.TabPrints)
	e.SetWordCompleter(func(line string, cursor int) (head string, candidates []string, tail string) {
		head, tail = string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
		if strings.TrimSpace(head) == "" { // so that code which is indented with tabs can be pasted
			return head, []string{"    "}, tail
		}
		start, candidates := session.Complete(head)
		return head[:start], candidates, tail
	})
	if err := e.openHistory(); err != nil {
		command.PrintErrf("warning: the history will not be kept: %v\n", err)
	}
	return e
}

// pipe reads lines without prompts.
type pipe struct{ *bufio.Reader }

func (p pipe) ReadLine(string) (string, error) {
	line, err := p.ReadString('\n')
	if line != "" && errors.Is(err, io.EOF) {
		err = nil
	}
	return strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF"), err
}

func (pipe) Close() error { return nil }

// editor reads lines from a terminal. Each goes to the history's file at once, so that sessions which overlap, or
// are killed, lose none.
type editor struct {
	*liner.State
	history *os.File // nil if none is kept
}

func (e *editor) ReadLine(prompt string) (string, error) {
	line, err := e.Prompt(prompt)
	if err == nil && strings.TrimSpace(line) != "" {
		if e.AppendHistory(line); e.history != nil {
			_, _ = e.history.WriteString(line + "\n") // a full disk is no reason to refuse the line
		}
	}
	if errors.Is(err, io.EOF) {
		_, _ = os.Stdout.WriteString("\n")
	}
	return line, err
}

func (e *editor) Close() error {
	if e.history == nil {
		return e.State.Close()
	}
	return errors.Join(e.State.Close(), e.history.Close())
}

func (e *editor) openHistory() error {
	path := os.Getenv("BLAZAR_HISTORY")
	switch path {
	case "off":
		return nil
	case "":
		folder, err := os.UserConfigDir()
		if err != nil {
			return err
		}
		path = filepath.Join(folder, "blazar", "history")
	}
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		e.history, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err != nil {
		return err
	}
	text, err := io.ReadAll(e.history)
	lines := strings.FieldsFunc(strings.ToValidUTF8(string(text), "?"), func(r rune) bool { return r == '\n' })
	kept := lines[max(0, len(lines)-liner.HistoryLimit):]
	for _, line := range kept {
		e.AppendHistory(line)
	}
	if err == nil && len(lines) > 2*liner.HistoryLimit {
		err = os.WriteFile(path, []byte(strings.Join(kept, "\n")+"\n"), 0o600) // in place, since others may have it open
	}
	return err
}
