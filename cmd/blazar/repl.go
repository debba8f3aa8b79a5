package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/blazar-lang/blazar"
)

const replHelp = `Type statements. An expression shows its value and keeps it as ans, unless a
semicolon follows. An open block or bracket asks for more lines.

  doc [NAME | WORD...]  describes the library, as blazar doc does
  who                   lists the variables
  import "FILE.q"       runs a file and takes its definitions, again after an edit
  help                  prints this
  exit, or Ctrl-D       ends the session

Tab completes names, fields and quoted file names. The arrow keys and Ctrl-R reach
earlier lines. Ctrl-C stops what is running or being typed, and keeps the variables.
`

func replCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "repl [flags]",
		Short: "Run statements as they are typed",
		Long: replHelp + `
Input may also come from a pipe. The exit status is then 1 if any statement failed.
` + environmentHelp + `
  BLAZAR_HISTORY     the file that keeps the lines typed, or off
                     (default: blazar/history in the user's configuration folder)`,
	}
	given := addSettings(command)
	command.Args = cobra.MatchAll(cobra.NoArgs, given.check, checkCacheSize)
	figures := command.Flags().String("figures", "", "after each statement, save its figures as PNG files in `DIR` (default: a new folder)")
	profiling := addProfileFlag(command)
	command.RunE = action(func(command *cobra.Command, _ []string) error {
		options, err := given.options(command)
		if err != nil {
			return err
		}
		options.Figures = *figures
		return profiling.around(command, &options, func() error {
			session, err := blazar.NewSession(options)
			if err != nil {
				return err
			}
			signal.Reset(os.Interrupt) // it no longer ends the command's context
			r := &repl{Command: command, session: session, input: openInput(command, session), commands: regexp.MustCompile(commandPattern)}
			err = r.loop()
			return cmp.Or(err, r.input.Close(), session.Close())
		})
	})
	return command
}

const commandPattern = `^\s*(?:(who|exit|quit)(?:\(\))?|(doc|help)(?:\s+(\w[\w. ]*)|\("?([\w. ]*)"?\))?)\s*$`

type repl struct {
	*cobra.Command
	session  *blazar.Session
	input    lineReader
	commands *regexp.Regexp
}

var errExit = errors.New("the user has ended the session")

func (r *repl) loop() error {
	_, interactive := r.input.(*editor)
	if interactive {
		r.PrintErrf("Blazar %s. Type help for help, or Ctrl-D to leave.\n", strings.Fields(version())[0])
	}
	failed := 0
	for ended := false; !ended; {
		text, err := r.read()
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return err
		}
		if err = r.enter(text); errors.Is(err, errExit) {
			break
		} else if err != nil {
			r.PrintErr(blazar.Render(err))
			failed++
		}
	}
	if failed > 0 && !interactive {
		return fmt.Errorf("%d of the statements failed", failed)
	}
	return nil
}

// read returns the lines of one entry, or at the end of the input those that it has so far.
func (r *repl) read() (string, error) {
	// Parsing after every line would take quadratic time, so a long entry ends only on a line that looks like an end.
	const long = 200
	var text strings.Builder
	for count, prompt := 1, ">> "; ; count, prompt = count+1, ".. " {
		line, err := r.input.ReadLine(prompt)
		if errors.Is(err, errAbandoned) {
			return "", nil
		}
		if err != nil {
			return text.String(), err
		}
		text.WriteString(line + "\n")
		if command, _ := r.commandIn(line); command != "" && count == 1 {
			return line, nil
		}
		goesOn := strings.TrimLeft(line, " \t") != line || strings.HasSuffix(line, ",")
		if (count < long || !goesOn) && !blazar.IsUnfinished(text.String()) {
			return text.String(), nil
		}
	}
}

// commandIn returns the command and the query of a line that is for the prompt itself. A variable hides a command.
func (r *repl) commandIn(text string) (command, query string) {
	match := r.commands.FindStringSubmatch(text)
	if match == nil || r.session.Defines(match[1]+match[2]) {
		return "", ""
	}
	return match[1] + match[2], match[3] + match[4]
}

func (r *repl) enter(text string) (err error) {
	var shown string
	switch command, query := r.commandIn(text); {
	case strings.TrimSpace(text) == "":
	case command == "":
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		if shown, err = r.session.Enter(ctx, text); ctx.Err() != nil {
			r.PrintErrln() // after the ^C that a terminal may have echoed
		}
	case command == "exit", command == "quit":
		return errExit
	case command == "who":
		shown = strings.Join(r.session.Variables(), "\n")
	case command == "help" && query == "":
		shown = strings.TrimSpace(replHelp)
	default:
		return describe(r.OutOrStdout(), query)
	}
	if shown != "" {
		_, failed := fmt.Fprintln(r.OutOrStdout(), shown)
		return cmp.Or(err, failed)
	}
	return err
}
