package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/event"
)

const (
	frame = 100 * time.Millisecond
	// longTurn is the length from which a turn's end rings the bell.
	longTurn = 15 * time.Second
)

// model is the state of the screen. Only Bubble Tea's goroutine touches it.
type model struct {
	app *app.App
	ctx context.Context
	// working is held for reading by each job, so that taking it waits for them all.
	working sync.RWMutex

	width, height int
	method        ansi.Method
	modelName     string

	first    string
	script   []string
	scripted bool

	draft      editor
	recall     recall
	candidates []string
	picker     *picker
	approval   *approval
	transcript

	// interrupt is set while there is work, which began at began.
	interrupt   context.CancelFunc
	interrupted bool
	began       time.Time

	commands                   []tea.Cmd
	printing, ticking, leaving bool
}

// A step is a message that continues on Bubble Tea's goroutine.
type step func()

func (m *model) Init() tea.Cmd {
	return func() tea.Msg {
		enforced := confinement(m.app)
		return step(func() {
			m.print(dim.of(hang("sandbox: ", enforced, m.width)))
			if m.busy() { // the user was quicker
				return
			}
			if m.replay(); m.first != "" {
				m.submit(m.first)
			}
			m.playScript()
		})
	}
}

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := message.(type) {
	case step:
		msg()
	case event.Event:
		m.show(msg)
	case *approval:
		m.ask(msg)
	case tea.KeyPressMsg:
		m.press(msg)
	case tea.PasteMsg:
		m.disarm()
		m.draft.paste(msg.Content)
	case tea.WindowSizeMsg:
		m.resize(msg.Width, msg.Height)
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore && !msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset() {
			m.method = ansi.GraphemeWidth // as the renderer now does
		}
	}
	m.pump()
	commands := m.commands
	m.commands = nil
	return m, tea.Batch(commands...)
}

func (m *model) do(command tea.Cmd) { m.commands = append(m.commands, command) }

func (m *model) after(delay time.Duration, next step) {
	m.do(tea.Tick(delay, func(time.Time) tea.Msg { return next }))
}

// pump prints what is finished, one batch at a time so that the order holds, and ticks only while something moves.
func (m *model) pump() {
	if !m.printing && len(m.unprinted) > 0 {
		batch := strings.Join(m.unprinted, "\n")
		m.unprinted, m.printing = nil, true
		m.do(tea.Sequence(tea.Println(cmp.Or(batch, " ")), func() tea.Msg { return step(func() { m.printing = false }) }))
	}
	if m.approval != nil && m.approval.quiet.IsZero() && !m.printing {
		m.approval.quiet = time.Now()
	}
	if m.leaving && !m.printing {
		m.do(tea.Quit)
	}
	if !m.ticking && (m.busy() || m.runningJobs() > 0) {
		m.ticking = true
		m.after(map[bool]time.Duration{true: frame, false: 5 * frame}[m.busy()], func() { m.ticking = false })
	}
}

func (m *model) busy() bool { return m.interrupt != nil }

// background runs job off the screen's goroutine, and then the step that it returns.
func (m *model) background(job func() step) {
	m.do(func() tea.Msg {
		m.working.RLock()
		defer m.working.RUnlock()
		if m.ctx.Err() != nil {
			return nil
		}
		return job()
	})
}

// work runs one thing at a time, which Esc can interrupt.
func (m *model) work(job func(context.Context) (step, error)) {
	ctx, cancel := context.WithCancel(m.ctx)
	m.interrupt, m.interrupted, m.began = cancel, false, time.Now()
	m.background(func() step {
		then, err := job(ctx)
		return func() {
			cancel()
			m.interrupt, m.approval = nil, nil
			m.settle()
			if errors.Is(err, context.Canceled) || m.interrupted {
				m.section(notice("Interrupted.", m.width))
			} else if err != nil {
				m.section(failure(err, m.width))
			}
			if then != nil {
				then()
			}
			if time.Since(m.began) > longTurn {
				m.do(tea.Raw("\a"))
			}
			m.proceed(err == nil && !m.interrupted)
		}
	})
}

// proceed starts a turn for what the user sent too late for the last one.
func (m *model) proceed(succeeded bool) {
	if !m.busy() && succeeded && m.app.Waiting() {
		m.turn(func(context.Context) {})
	}
	m.leaving = m.leaving || m.scripted && !succeeded
	m.playScript()
}

func (m *model) playScript() {
	if m.scripted && !m.busy() && !m.leaving {
		if m.leaving = len(m.script) == 0; !m.leaving {
			m.send(m.script[0])
			m.script = m.script[1:]
		}
	}
}

// send shows a prompt as it was typed, and delivers it with its pastes expanded.
func (m *model) send(typed string) {
	m.echo(typed)
	m.deliver(m.draft.expanded(typed), mentions(typed))
}

// deliver gives the model a prompt: now, or at its next step if it is at work.
func (m *model) deliver(prompt string, attached []string) {
	queue := func(ctx context.Context) { m.app.Send(m.app.Prompt(ctx, prompt, attached)) }
	switch {
	case !m.busy():
		m.turn(queue)
	case len(attached) == 0:
		queue(m.ctx)
	default:
		m.background(func() step {
			queue(m.ctx)
			return func() { m.proceed(true) }
		})
	}
}

func (m *model) turn(prepare func(context.Context)) {
	m.work(func(ctx context.Context) (step, error) {
		prepare(ctx)
		outcome := m.app.Turn(ctx)
		return func() {
			if changed := outcome.Changed; len(changed) > 0 {
				list := event.OneLine(strings.Join(changed[:min(len(changed), 12)], ", "))
				if len(changed) > 12 {
					list += fmt.Sprintf(" and %d more", len(changed)-12)
				}
				m.section(dim.of(hang("Changed: ", list+" (/diff, /undo)", m.width)))
			}
		}, outcome.Err
	})
}

func (m *model) stop() {
	if m.busy() {
		m.interrupted = true
		m.interrupt()
	}
}
