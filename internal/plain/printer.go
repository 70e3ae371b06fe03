// Package plain is the interface for pipes, scripts and dumb terminals: lines of text, or of JSON.
package plain

import (
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/text"
)

// glimpse is how many characters of a call and of its result are shown.
const glimpse = 200

// A Printer shows events as plain lines.
type Printer struct {
	// Out gets replies and calls, and Err notices.
	Out, Err io.Writer
	// Streams prints replies as they come, and the start of each result. Without
	// it there is only progress: the calls, what led to them, and their failures.
	Streams bool

	mu        sync.Mutex
	midLine   bool
	narration string
	titles    map[string]string
	lastCall  string
}

// Print is an [event.Sink].
func (p *Printer) Print(e event.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Type {
	case event.Text:
		if p.Streams {
			fmt.Fprint(p.Out, event.Safe(e.Text))
			p.midLine = !strings.HasSuffix(e.Text, "\n")
		}
	case event.Reply:
		if p.endLine(); !p.Streams {
			p.narration = strings.TrimSpace(e.Text)
		}
	case event.Retry, event.Notice:
		p.endLine()
		fmt.Fprintln(p.Err, "helve:", event.Safe(e.Text))
	case event.ToolCall:
		p.call(e)
	case event.ToolResult:
		p.result(e)
	}
}

func (p *Printer) result(e event.Event) {
	defer delete(p.titles, e.ID)
	shown := strings.TrimRight(e.Text, "\n")
	if !p.Streams {
		if !e.IsError {
			return
		}
		shown = failureLine(shown)
	}
	if e.ID != p.lastCall { // calls that run side by side finish in any order
		fmt.Fprintln(p.Out, "<", p.titles[e.ID])
	}
	p.lastCall = ""
	fmt.Fprintln(p.Out, event.Safe(shorten(shown)))
}

// failureLine picks the line that states a failure. An error leads with it, and a command ends with it.
func failureLine(result string) string {
	if first, _, _ := strings.Cut(result, "\n"); strings.HasPrefix(first, "Error") || strings.HasPrefix(first, "Unknown tool") {
		return first
	}
	return result[strings.LastIndexByte(result, '\n')+1:]
}

func (p *Printer) call(e event.Event) {
	if p.narration != "" {
		fmt.Fprintln(p.Out, event.Safe(p.narration))
	}
	if p.titles == nil {
		p.titles = map[string]string{}
	}
	p.titles[e.ID], p.lastCall, p.narration = event.OneLine(e.Name+": "+shorten(e.Text)), e.ID, ""
	fmt.Fprintln(p.Out, ">", p.titles[e.ID])
}

func (p *Printer) endLine() {
	if p.midLine {
		fmt.Fprintln(p.Out)
		p.midLine = false
	}
}

func shorten(s string) string {
	if head := text.Head(s, glimpse); head != s {
		return head + "..."
	}
	return s
}
