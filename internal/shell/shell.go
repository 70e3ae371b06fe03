// Package shell runs commands for a model: they never hang or flood, and their output is clean text.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/sandbox"
)

const (
	// DefaultTimeout is for a command that names none.
	DefaultTimeout = 120 * time.Second
	// maxArgument is a little under what Linux allows one argument.
	maxArgument = 100_000
	// keptSpills is how many files of long output are kept.
	keptSpills = 16
)

// Environment returns helve's environment as commands get it: without the
// variables that hold model keys, and with whatever waits for a person switched off. The passed names always stay.
func Environment(keyNames, keys []string, passed ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		hidden := slices.Contains(keyNames, name) || slices.Contains(keys, value) || strings.HasSuffix(name, "_ASKPASS")
		return hidden && !slices.Contains(passed, name)
	})
	return append(env, "TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "EDITOR=false", "VISUAL=false",
		"GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
		"SSH_ASKPASS_REQUIRE=never", "DEBIAN_FRONTEND=noninteractive", "PYTHONUNBUFFERED=1")
}

// A Shell runs the commands of one run, each under the policy in its context.
type Shell struct {
	box  *sandbox.Sandbox
	keys []string

	mu     sync.Mutex
	jobs   []*job
	spills []string
}

// New returns a shell that keeps the keys out of all output.
func New(box *sandbox.Sandbox, keys []string) *Shell { return &Shell{box: box, keys: keys} }

type watcherKey struct{}

// WithWatcher has a command's output passed to watch as it comes.
func WithWatcher(ctx context.Context, watch func(string)) context.Context {
	return context.WithValue(ctx, watcherKey{}, watch)
}

// A Command is a program and its input.
type Command struct {
	Argv  []string
	Stdin string
}

// Bash returns the command that runs source in a fresh shell.
func Bash(source string) Command {
	if len(source) > maxArgument {
		return Command{Argv: []string{"bash", "-c", `eval "$(cat)" </dev/null`}, Stdin: source}
	}
	return Command{Argv: []string{"bash", "-c", "--", source}}
}

type running struct {
	*sandbox.Process
	policy sandbox.Policy
	output *capture
	settle func()
}

func (s *Shell) start(policy sandbox.Policy, c Command, watch func(string)) (*running, error) {
	if slices.ContainsFunc(c.Argv, func(word string) bool { return strings.ContainsRune(word, 0) }) {
		return nil, errors.New("a command cannot hold a NUL character")
	}
	stdin, err := input(c.Stdin)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	pipe, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	process, err := s.box.Start(policy, sandbox.Command{Argv: c.Argv, Stdin: stdin, Stdout: stdout, Stderr: stdout})
	if err != nil {
		_ = pipe.Close()
		return nil, err
	}
	output := &capture{cleaner: cleaner{secrets: s.keys}, watch: watch, newSpill: func() (*os.File, string, error) { return s.newSpill(policy) }}
	return &running{process, policy, output, output.follow(pipe)}, nil
}

// input uses /dev/null for no input, because some programs search a pipe, even an empty one, instead of their folder.
func input(text string) (*os.File, error) {
	if text == "" {
		return os.Open(os.DevNull)
	}
	r, w, err := os.Pipe()
	if err == nil {
		go func() {
			_, _ = io.WriteString(w, text)
			_ = w.Close()
		}()
	}
	return r, err
}

func (s *Shell) newSpill(policy sandbox.Policy) (*os.File, string, error) {
	file, name, err := s.box.CreateTemp(policy)
	if err != nil {
		return nil, "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spills = append(s.spills, file.Name()); len(s.spills) > keptSpills {
		_ = os.Remove(s.spills[0])
		s.spills = s.spills[1:]
	}
	return file, name, nil
}

// Run returns when the command itself has ended, whatever its children do.
func (s *Shell) Run(ctx context.Context, c Command, timeout time.Duration) (helve.Result, error) {
	watch, ok := ctx.Value(watcherKey{}).(func(string))
	if !ok {
		watch = func(string) {}
	}
	r, err := s.start(sandbox.PolicyOf(ctx), c, watch)
	if err != nil {
		return helve.Result{}, err
	}
	defer r.Release()
	hint := ""
	select {
	case <-r.Done:
	case <-time.After(timeout):
		err = fmt.Errorf("Timeout (%gs)", timeout.Seconds())
		hint = "\n[If it needs longer, call bash with a larger timeout, or with background.]"
	case <-ctx.Done():
		err = event.ErrInterrupted
	}
	if err != nil {
		r.Stop()
	}
	r.settle()
	output := strings.TrimRight(r.output.take(true), "\n")
	if err != nil {
		return helve.Result{Text: strings.TrimPrefix(output+hint, "\n")}, err
	}
	return s.result(r, cmp.Or(output, "(no output)")), nil
}
