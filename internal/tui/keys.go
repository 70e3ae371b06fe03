package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/helve/helve/internal/app"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/files"
)

// keys are those that the editor does not handle by itself.
var keys = map[string]func(*model){
	"enter": (*model).enter, "esc": (*model).stop, "tab": (*model).complete, "shift+tab": (*model).nextMode,
	"ctrl+c": (*model).cancel, "ctrl+g": (*model).editOutside,
	"up": (*model).up, "ctrl+p": (*model).up, "down": (*model).down, "ctrl+n": (*model).down,
	"ctrl+z": func(m *model) { m.do(tea.Suspend) },
	"ctrl+l": func(m *model) { m.do(tea.ClearScreen) },
}

func (m *model) press(key tea.KeyPressMsg) {
	m.candidates = nil
	switch action := keys[key.String()]; {
	case m.picker != nil:
		if m.picker.press(key) {
			m.picker = nil
		}
	case m.answers(key):
	case key.String() == "ctrl+d" && m.draft.text == "" && !m.busy():
		m.leaving = true
	case action != nil && key.Text == "":
		action(m)
	default:
		m.draft.press(key)
	}
}

// cancel clears the draft, then interrupts, then leaves.
func (m *model) cancel() {
	switch {
	case m.draft.text != "":
		m.draft.set("")
	case m.busy() && !m.interrupted:
		m.stop()
	default:
		m.leaving = true
	}
}

func (m *model) up() {
	if !m.draft.changeLine(-1) {
		m.recall.step(1, &m.draft)
	}
}

func (m *model) down() {
	if !m.draft.changeLine(1) {
		m.recall.step(-1, &m.draft)
	}
}

// nextMode never reaches full, which takes a flag.
func (m *model) nextMode() {
	cycle := config.Modes[:3]
	m.app.SetMode(cycle[(slices.Index(cycle, m.app.Mode())+1)%len(cycle)])
}

func (m *model) enter() {
	typed := strings.TrimSpace(m.draft.text)
	if typed != "" && !m.scripted && m.submit(typed) {
		m.recall.add(m.draft.expanded(typed))
		m.draft = editor{killed: m.draft.killed}
	}
}

// submit acts on a line, and reports whether it was taken. One that was not stays in the draft.
func (m *model) submit(typed string) bool {
	name, isCommand := strings.CutPrefix(strings.Fields(typed + " .")[0], "/")
	isCommand = isCommand && !strings.Contains(name, "/") // a path is no command
	source, isShell := strings.CutPrefix(typed, "!")
	switch {
	case app.Leaves(typed):
		m.leaving = true
	case isCommand:
		return m.runCommand(name, strings.TrimSpace(m.draft.expanded(typed[len(name)+1:])), typed)
	case isShell && m.refuseWhileBusy():
		return false
	case isShell:
		source = m.draft.expanded(source)
		m.echo(typed)
		m.showsWhole = true
		m.work(func(ctx context.Context) (step, error) {
			m.app.Shell(ctx, source)
			return nil, nil
		})
	default:
		m.send(typed)
	}
	return true
}

func (m *model) refuseWhileBusy() bool {
	if m.busy() {
		m.section(notice("That must wait for the turn to end. Esc stops it.", m.width))
	}
	return m.busy()
}

func (m *model) editOutside() {
	path := files.State("drafts", fmt.Sprintf("%d.md", os.Getpid()))
	if err := files.WritePrivate(path, []byte(m.draft.expanded(m.draft.text))); err != nil {
		m.section(failure(err, m.width))
		return
	}
	// The variable may hold arguments, so a shell reads it. The path stays an argument.
	editor := exec.Command("sh", "-c", cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")+` "$1"`, "sh", path)
	m.do(tea.ExecProcess(editor, func(err error) tea.Msg {
		return step(func() {
			text, unread := files.ReadText(path)
			if err = cmp.Or(err, unread); err != nil {
				m.section(failure(fmt.Errorf("the editor failed: %w; its file is %s", err, path), m.width))
				return
			}
			_ = os.Remove(path)
			m.draft.set("")
			m.draft.paste(strings.TrimRight(text, "\n"))
		})
	}))
}
