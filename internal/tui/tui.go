// Package tui is the inline terminal interface. Finished output is printed once
// into the normal scrollback, and only a small live area below it is redrawn.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/sandbox"
)

// A Screen shows one run. Its Emit and Ask go into the run's options.
type Screen struct {
	// Script, if set, is typed in the user's place, after which the screen closes.
	Script []string

	program atomic.Pointer[tea.Program]
}

// Emit is an [event.Sink].
func (s *Screen) Emit(e event.Event) {
	if p := s.program.Load(); p != nil {
		p.Send(e)
	} else if e.Type == event.Notice {
		fmt.Println(notice(e.Text, terminalWidth()))
	}
}

// Ask is an [event.Asker].
func (s *Screen) Ask(ctx context.Context, q event.Question) event.Answer {
	answer := make(chan event.Answer, 1)
	s.program.Load().Send(&approval{Question: q, answer: answer})
	select {
	case a := <-answer:
		return a
	case <-ctx.Done():
		return event.Answer{}
	}
}

// Run converses until the user leaves, starting with first if that is given.
func (s *Screen) Run(ctx context.Context, a *app.App, first string) error {
	// The first frame takes a moment, so the header does not wait for it.
	fmt.Println(header(a, terminalWidth()))
	ctx, cancel := context.WithCancel(ctx)
	m := &model{app: a, ctx: ctx, script: s.Script, scripted: s.Script != nil, first: first,
		modelName: a.Settings.Model, width: terminalWidth(), height: 24}
	err := runProgram(ctx, m, s.program.Store)
	cancel()
	m.working.Lock()
	defer m.working.Unlock()
	s.program.Store(nil)
	if spent := a.Spent(); spent.Total() > 0 {
		fmt.Println(dim.of(spent.String()))
	}
	if id := a.SessionID(); id != "" {
		fmt.Println(dim.of("To resume: ") + "helve -r " + id)
	}
	return err
}

// runProgram restores the terminal however the program ends: by itself, by a signal or in a panic.
func runProgram(ctx context.Context, m tea.Model, started func(*tea.Program)) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGQUIT)
	defer stop()
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(120))
	started(program)
	_, err := program.Run()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		return context.Canceled
	}
	return err
}

func terminalWidth() int {
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

func header(a *app.App, width int) string {
	dir := a.Settings.Dir
	if home := files.Real(files.Home()); files.Within(home, dir) && home != "/" {
		dir = "~" + strings.TrimPrefix(dir, home)
	}
	return hang(bold.of("helve "), event.OneLine(a.Settings.Model+" · "+dir+" · "+a.Mode()), width)
}

// confinement sets the sandbox up to learn what it enforces, which takes a moment.
func confinement(a *app.App) string {
	enforced := map[sandbox.Kind]string{
		sandbox.Namespaces: "writes stay in the workspace, secrets hidden, no network",
		sandbox.Seatbelt:   "writes stay in the workspace, secrets hidden, no network",
		sandbox.Landlock:   "Landlock only: writes confined, network open",
		sandbox.None:       "none",
	}[a.Sandbox()]
	if *a.Settings.Network {
		return strings.Replace(enforced, "no network", "network on", 1)
	}
	return enforced
}

func notice(text string, width int) string { return yellow.of(hang("! ", event.Safe(text), width)) }
func failure(err error, width int) string {
	return red.of(hang("✗ ", event.Safe(app.Explain(err)), width))
}
