package tui

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/helve/helve/internal/files"
)

const maxRecalled, maxRecalledBytes = 1000, 100_000

// recall is the history of prompts, kept across runs.
type recall struct {
	entries []string // nil until it is first used
	back    int      // how far the user has gone back
	draft   string
}

func (r *recall) add(prompt string) {
	if r.entries, r.back = nil, 0; len(prompt) <= maxRecalledBytes {
		_ = files.AppendPrivate(files.State("history"), strconv.Quote(prompt)) // losing it must not stop the prompt
	}
}

func (r *recall) load() {
	data, _ := os.ReadFile(files.State("history"))
	all := lines(string(data))
	if len(all) > 2*maxRecalled {
		_ = files.WritePrivate(files.State("history"), []byte(strings.Join(last(all, maxRecalled), "\n")+"\n"))
	}
	for _, line := range last(all, maxRecalled) {
		if prompt, err := strconv.Unquote(line); err == nil {
			r.entries = append(r.entries, prompt)
		}
	}
	r.entries = slices.Compact(r.entries)
}

// step puts an older (1) or a newer (-1) prompt into the editor.
func (r *recall) step(direction int, e *editor) {
	if r.entries == nil {
		r.load()
	}
	to := r.back + direction
	if to < 0 || to > len(r.entries) {
		return
	}
	if r.back == 0 {
		r.draft = e.text
	}
	if r.back = to; to == 0 {
		e.set(r.draft)
	} else {
		e.set("")
		e.paste(r.entries[len(r.entries)-to])
	}
}
