package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/helve/helve/internal/event"
)

// A picker lets the user choose from a list.
type picker struct {
	title   string
	options []string
	at      int
	chosen  func(int)
}

// press reports whether the picker is done.
func (p *picker) press(key tea.KeyPressMsg) bool {
	move := map[string]int{"up": -1, "k": -1, "ctrl+p": -1, "shift+tab": -1, "down": 1, "j": 1, "ctrl+n": 1, "tab": 1}[key.String()]
	if p.at = (p.at + move + len(p.options)) % len(p.options); key.String() == "enter" {
		p.chosen(p.at)
	}
	return key.String() == "enter" || key.String() == "esc" || key.String() == "ctrl+c"
}

func (p *picker) rows(height int) []string {
	rows := []string{bold.of(p.title)}
	visible := min(max(height-4, 1), 14)
	first := max(min(p.at-visible/2, len(p.options)-visible), 0)
	for i := first; i < min(first+visible, len(p.options)); i++ {
		if option := event.OneLine(p.options[i]); i == p.at {
			rows = append(rows, bold.of(cyan.of("❯ "+option)))
		} else {
			rows = append(rows, "  "+option)
		}
	}
	if below := len(p.options) - first - visible; below > 0 {
		rows = append(rows, dim.of(fmt.Sprintf("  … and %d more", below)))
	}
	return append(rows, dim.of("↑↓ move · enter choose · esc cancel"))
}
