package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/plain"
	"github.com/helve/helve/internal/session"
	"github.com/helve/helve/internal/workspace"
)

// taskTurns limits a task that nobody watches.
const taskTurns = 500

// A run is one invocation: its flags, and what it opens.
type run struct {
	values                     config.Values
	dir, format, resume, until string
	print, latest, network     bool
	smallModel, turnsGiven     bool
	temperature                float64

	extra   []helve.Tool
	console *plain.Console
	started time.Time
	// began says that the command line was understood.
	began bool
}

func newRun(extra []helve.Tool) *run {
	return &run{extra: extra, console: &plain.Console{In: os.Stdin, Out: os.Stderr}, started: time.Now()}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// attended reports whether a person can see a question and answer it.
func attended() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

func (r *run) asker() event.Asker {
	if attended() {
		return r.console.Ask
	}
	return nil
}

func (r *run) output() *plain.Output {
	return &plain.Output{Format: r.format, Out: os.Stdout, Began: r.started}
}

func (r *run) settings() (*config.Settings, error) {
	dir, err := workspace.Folder(r.dir)
	if err != nil {
		return nil, usage(fmt.Errorf("-C: %w", err))
	}
	for i, added := range r.values.AddDirs {
		if r.values.AddDirs[i], err = workspace.Folder(added); err != nil {
			return nil, usage(fmt.Errorf("--add-dir: %w", err))
		}
	}
	s, err := config.Load(dir, r.values)
	if err == nil && r.turnsGiven {
		s.MaxTurns = r.values.MaxTurns // 0 too, which Load takes for unset
	}
	return s, usage(err)
}

// modelSettings returns settings with which a model can be asked, after any question that this takes.
func (r *run) modelSettings(ctx context.Context) (*config.Settings, error) {
	s, err := r.settings()
	if err != nil {
		return nil, err
	}
	for _, request := range s.Untrusted {
		if request.Blocking && attended() && r.console.Confirm(ctx, event.Safe(request.File+" sets the model's address. "+request.Content+" Trust it?")) {
			if err := request.Grant(); err != nil {
				return nil, err
			}
			return r.modelSettings(ctx)
		}
	}
	return s, usage(cmp.Or(ctx.Err(), s.Ready()))
}

func (r *run) open(ctx context.Context, o app.Options) (*app.App, error) {
	o.Extra, o.Until = r.extra, r.until
	if r.latest && r.resume != "" {
		return nil, usage(errors.New("pass either -c or -r, not both"))
	}
	a, err := app.Open(ctx, o)
	if err != nil || !r.latest && r.resume == "" {
		return a, usage(err)
	}
	var chosen session.Summary
	if r.latest {
		chosen, err = session.Latest(o.Settings.Dir)
	} else {
		chosen, err = session.Find(r.resume)
	}
	if err = usage(err); err == nil {
		err = a.Resume(chosen)
	}
	if err != nil {
		a.Close()
	}
	return a, err
}

// task is helve -p.
func (r *run) task(ctx context.Context, args []string) error {
	if !slices.Contains(plain.Formats, r.format) {
		return usage(fmt.Errorf("--output-format: %q is not one of %s", r.format, strings.Join(plain.Formats, ", ")))
	}
	output, progress := r.output(), &plain.Printer{Out: os.Stderr, Err: os.Stderr}
	result, err := r.perform(ctx, args, func(e event.Event) {
		progress.Print(e)
		output.Event(e)
	})
	return cmp.Or(err, output.Finish(result, err))
}

func (r *run) perform(ctx context.Context, args []string, emit event.Sink) (plain.Result, error) {
	s, err := r.modelSettings(ctx)
	if err != nil {
		return plain.Result{}, err
	}
	prompt, err := taskPrompt(ctx, args, emit)
	if err != nil {
		return plain.Result{}, usage(err)
	}
	if !r.turnsGiven {
		s.MaxTurns = cmp.Or(s.MaxTurns, taskTurns)
	}
	a, err := r.open(ctx, app.Options{Settings: s, Emit: emit, Ask: r.asker()})
	if err != nil {
		return plain.Result{}, err
	}
	defer a.Close()
	outcome := a.Turn(ctx, helve.UserMessage(prompt))
	spent := reportSpent(a)
	return plain.Result{Result: outcome.Answer, NumTurns: outcome.Requests, Usage: spent.Usage, CostUSD: spent.Dollars, SessionID: a.SessionID()}, outcome.Err
}

func reportSpent(a *app.App) limits.Spent {
	spent := a.Spent()
	if spent.Total() > 0 {
		fmt.Fprintln(os.Stderr, "helve:", spent)
	}
	return spent
}

// taskPrompt joins the arguments and the piped input. An argument of "-" waits for that.
func taskPrompt(ctx context.Context, args []string, emit event.Sink) (string, error) {
	waits := slices.Contains(args, "-")
	prompt := strings.Join(slices.DeleteFunc(args, func(arg string) bool { return arg == "-" }), " ")
	var piped string
	if waits || !isTerminal(os.Stdin) {
		var err error
		if piped, err = plain.Piped(ctx, os.Stdin, waits || len(args) == 0, emit.Notify); err != nil {
			return "", err
		}
	}
	switch hasPrompt, hasInput := strings.TrimSpace(prompt) != "", strings.TrimSpace(piped) != ""; {
	case hasPrompt && hasInput:
		return fmt.Sprintf("%s\n\n<stdin>\n%s\n</stdin>", prompt, strings.TrimRight(piped, "\r\n")), nil
	case hasPrompt || hasInput:
		return prompt + piped, nil
	}
	return "", errors.New(`-p needs a prompt, as in helve -p "fix the test", or piped input`)
}
