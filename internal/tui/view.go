package tui

import (
	"fmt"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/shell"
)

const draftRows = 8

func (m *model) View() tea.View {
	if m.leaving {
		return tea.NewView("")
	}
	rows, x, y := m.layout()
	view := tea.NewView(strings.Join(rows, "\n"))
	if m.picker == nil {
		view.Cursor = tea.NewCursor(x, y)
		view.Cursor.Shape = tea.CursorBar
	}
	return view
}

// layout returns the rows of the live area, and the caret's place in them.
func (m *model) layout() (rows []string, x, y int) {
	if m.picker != nil {
		rows = append([]string{""}, m.picker.rows(m.height)...)
	} else {
		var draft []string
		draft, x, y = m.draft.layout(m.width-3, m.method)
		visible := max(min(draftRows, m.height/2-1), 1)
		first := max(y-visible+1, 0)
		draft, y = draft[first:min(first+visible, len(draft))], y-first
		rows = append(last(m.activity(), max(m.height-len(draft)-4, 0)), "")
		x, y = x+2, y+len(rows)
		if m.draft.text == "" && !m.busy() {
			draft[0] = dim.of("Ask for something, or /help")
		}
		rows = append(rows, lines(bold.of(cyan.of("❯ "))+strings.Join(draft, "\n  "))...)
		rows = append(rows, m.status())
	}
	for i, row := range rows {
		rows[i] = m.method.Truncate(row, m.width-1, "…")
	}
	return rows, x, y
}

// activity shows what is in motion.
func (m *model) activity() (rows []string) {
	if !m.busy() {
		return nil
	}
	if m.approval != nil {
		return m.approval.rows(m.width)
	}
	spinner := cyan.of(string([]rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[time.Since(m.began)/frame%10]))
	if rows = last(m.reply.preview(m.width), 8); len(rows) > 0 && !m.replying {
		rows = append([]string{""}, rows...)
	}
	for _, c := range m.calls {
		if rows = append(rows, "", c.line(spinner, m.width)); c.tail != "" {
			for _, line := range last(lines(c.tail), resultLines) {
				rows = append(rows, "  "+dim.of(cut(event.Safe(line), m.width-3)))
			}
		}
	}
	if len(m.calls) == 0 {
		doing := "Working"
		if m.thinking != "" {
			doing = italic.of(last(lines(ansi.Wrap(event.OneLine(m.thinking), max(m.width-26, 10), "")), 1)[0])
		}
		rows = append(rows, "", spinner+dim.of(fmt.Sprintf(" %s · %s · esc stops", doing, elapsed(m.began))))
	}
	return rows
}

// status lists the facts of the run. Where they do not fit, the model's name goes, and then the last ones.
func (m *model) status() string {
	if m.candidates != nil {
		return dim.of("  " + event.OneLine(strings.Join(m.candidates[:min(len(m.candidates), 30)], " · ")))
	}
	parts := []string{event.OneLine(m.modelName), m.app.Mode()}
	if jobs := m.runningJobs(); jobs > 0 {
		parts = append(parts, fmt.Sprintf("%d running", jobs))
	}
	if used, window := m.app.Context(); used > 0 && window > 0 {
		parts = append(parts, fmt.Sprintf("context %d%%", 100*used/window))
	} else if used > 0 {
		parts = append(parts, "context "+limits.Count(used))
	}
	spent := m.app.Spent()
	if spent.Dollars != nil {
		parts = append(parts, fmt.Sprintf("$%.2f", *spent.Dollars))
	}
	if spent.Total() > 0 {
		parts = append(parts, limits.Count(spent.Total())+" tokens")
	}
	tooWide := func() bool { return ansi.StringWidth(strings.Join(parts, " · ")) > m.width-3 }
	if tooWide() {
		parts = parts[1:]
	}
	for len(parts) > 1 && tooWide() {
		parts = parts[:len(parts)-1]
	}
	return dim.of("  " + strings.Join(parts, " · "))
}

func (m *model) runningJobs() (count int) {
	for _, job := range m.app.Jobs() {
		if job.State == shell.Running {
			count++
		}
	}
	return count
}

// resize makes up for a terminal that has rewrapped the live area. The renderer
// counts rows as they were, and would leave the extra ones behind as doubles.
func (m *model) resize(width, height int) {
	if width < 1 || height < 1 {
		return
	}
	if rewraps := os.Getenv("TMUX") != "" || os.Getenv("XTERM_VERSION") == "" && os.Getenv("TERM") != "linux"; rewraps && width < m.width {
		rows, x, y := m.layout()
		extra := x / width
		for _, row := range rows[:y] {
			extra += max(m.method.StringWidth(row)-1, 0) / width
		}
		if extra > 0 {
			fmt.Print(ansi.CursorUp(extra))
		}
	}
	m.width, m.height = max(width, 4), height
}
