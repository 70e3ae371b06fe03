package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/helve/helve/internal/event"
)

// stillness is how long a question must be on screen, with no key pressed, before a key answers it.
const stillness = 500 * time.Millisecond

type approval struct {
	event.Question
	answer chan<- event.Answer
	// quiet is since when no key has been pressed. It is zero until the question has been printed.
	quiet time.Time
	// parked holds the draft while the editor takes a reason.
	parked *editor
}

func (a *approval) armed() bool { return !a.quiet.IsZero() && time.Since(a.quiet) >= stillness }

// ask prints the whole question into the scrollback, where nothing of it is cut.
func (m *model) ask(a *approval) {
	if !m.busy() || m.interrupted {
		a.answer <- event.Answer{}
		return
	}
	m.approval = a
	m.section(yellow.of(hang("? ", bold.of(event.OneLine(a.Tool))+" needs approval because "+a.Why, m.width)))
	if a.Detail != "" {
		m.print(lines(event.Safe(a.Detail))...)
	}
	if a.Diff != "" {
		m.print(colourDiff(a.Diff, true)...)
		for _, c := range m.calls {
			c.previewed = true
		}
	}
	m.do(tea.Raw("\a"))
}

// disarm starts the wait again.
func (m *model) disarm() {
	if m.approval != nil && !m.approval.quiet.IsZero() {
		m.approval.quiet = time.Now()
	}
}

// answers reports whether the key was meant for the question.
func (m *model) answers(key tea.KeyPressMsg) bool {
	a := m.approval
	if a == nil {
		return false
	}
	defer m.disarm()
	var answer event.Answer
	switch letter := strings.ToLower(key.String()); {
	case a.parked != nil && letter == "enter":
		answer.Reason, m.draft = m.draft.expanded(m.draft.text), *a.parked
	case a.parked != nil || !a.armed():
		return false
	case letter == "y" || letter == "a" && a.Always != "":
		answer = event.Answer{Allow: true, Always: letter == "a"}
	case letter == "r":
		a.parked, m.draft = new(m.draft), editor{}
		return true
	case letter != "n":
		return false
	}
	a.answer <- answer
	m.approval = nil
	for _, c := range m.calls {
		c.began = time.Now() // the wait was not the call's
	}
	return true
}

func (a *approval) rows(width int) []string {
	if a.parked != nil {
		return []string{"", yellow.of("Tell the model why not, then Enter.")}
	}
	paint := func(key, meaning string) []string {
		if !a.armed() {
			return lines(dim.of(hang("  "+key+" ", meaning, width)))
		}
		return lines(hang("  "+bold.of(yellow.of(key))+" ", meaning, width))
	}
	rows := append([]string{""}, paint("y", "yes")...)
	if a.Always != "" {
		rows = append(rows, paint("a", "always allow "+event.Safe(a.Always))...)
	}
	return append(append(rows, paint("n", "no")...), paint("r", "no, with a reason")...)
}
