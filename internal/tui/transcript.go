package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/text"
)

// These say how many lines of a result, of a diff and of a resumed session are shown.
const resultLines, diffLines, replayed = 4, 40, 6

// A transcript is the output: what is finished and waits to be printed, and what is still in motion.
type transcript struct {
	unprinted []string
	// spaced says that the last line was blank, and replying that a reply has begun to print.
	spaced, replying bool

	reply    markdown
	thinking string
	calls    []*call
	// showsWhole is for the user's own command, all of whose output they want.
	showsWhole bool
}

type call struct {
	event.Event
	began time.Time
	tail  string
	// previewed says that its diff has been shown in a question.
	previewed bool
}

func (t *transcript) print(lines ...string) {
	if len(lines) > 0 {
		t.unprinted, t.spaced = append(t.unprinted, lines...), lines[len(lines)-1] == ""
	}
}

// section prints lines after a blank one.
func (t *transcript) section(lines ...string) {
	if !t.spaced {
		t.print("")
	}
	t.print(lines...)
}

func (m *model) echo(typed string) {
	m.section(hang(bold.of(cyan.of("❯ ")), bold.of(event.Safe(typed)), m.width))
}

func (m *model) show(e event.Event) {
	at := slices.IndexFunc(m.calls, func(c *call) bool { return c.ID == e.ID })
	switch {
	case e.Type == event.Thinking:
		m.thinking = text.Tail(m.thinking+e.Text, 400)
	case e.Type == event.Text:
		m.endThinking()
		m.printReply(m.reply.write(e.Text, m.width))
	case e.Type == event.Reply:
		m.endReply()
	case e.Type == event.Retry || e.Type == event.Notice:
		if e.Type == event.Retry {
			m.endReply()
		}
		m.section(notice(e.Text, m.width))
	case e.Type == event.ToolCall:
		m.calls = append(m.calls, &call{Event: e, began: time.Now()})
	case e.Type == event.ToolOutput && at >= 0:
		tail := m.calls[at].tail + e.Text
		m.calls[at].tail = tail[max(len(tail)-2000, 0):]
	case e.Type == event.ToolResult && at >= 0:
		m.endCall(m.calls[at], e)
		m.calls = slices.Delete(m.calls, at, at+1)
	}
}

func (m *model) printReply(rendered []string) {
	for _, line := range rendered {
		if m.replying {
			m.print(line)
		} else if m.replying = line != ""; m.replying {
			m.section(line)
		}
	}
}

// endThinking keeps the last sentence or so, which is where a model says what it will do.
func (m *model) endThinking() {
	if thought := last(lines(strings.TrimSpace(m.thinking)), 1)[0]; thought != "" {
		m.section(dim.of(italic.of(cut(event.OneLine(thought), m.width-1))))
	}
	m.thinking = ""
}

func (m *model) endReply() {
	m.endThinking()
	m.printReply(m.reply.flush(m.width))
	m.replying = false
}

// settle ends whatever the work left in motion.
func (m *model) settle() {
	m.endReply()
	m.calls, m.showsWhole = nil, false
}

func (c *call) line(mark string, width int) string {
	took := " " + dim.of(elapsed(c.began))
	if time.Since(c.began) < frame {
		took = " " + dim.of(fmt.Sprintf("%dms", time.Since(c.began).Milliseconds()))
	}
	return cut(mark+" "+bold.of(event.OneLine(c.Name))+" "+event.OneLine(text.Head(c.Text, 500)), width-1-ansi.StringWidth(took)) + took
}

func (m *model) endCall(c *call, result event.Event) {
	mark, paint := green.of("✓"), dim
	if result.IsError {
		mark, paint = red.of("✗"), red
	}
	m.section(c.line(mark, m.width))
	body := lines(event.Safe(result.Text))
	hidden := func(n int) string { return fmt.Sprintf("… %d more lines", n) }
	switch {
	case m.showsWhole:
		m.print(body...)
		return
	case result.Diff != "" && !c.previewed:
		if body, paint = colourDiff(result.Diff, false), (style{}); len(body) > diffLines {
			body = append(body[:diffLines], dim.of(hidden(len(body)-diffLines)+" (/diff)"))
		}
	case len(body) <= resultLines+1:
	case c.tail != "" && !strings.HasPrefix(result.Text, "Error"): // of a command, the end matters
		body = append([]string{hidden(len(body) - resultLines)}, last(body, resultLines)...)
	default:
		body = append(body[:resultLines], hidden(len(body)-resultLines))
	}
	for _, line := range body {
		if result.IsError && !strings.HasPrefix(line, "[") { // a note in brackets is advice for the model
			m.print(paint.of(hang("  ", text.Head(line, 400), m.width)))
		} else {
			m.print("  " + paint.of(cut(text.Head(line, 2000), m.width-3)))
		}
	}
}

// replay shows the end of a resumed conversation.
func (m *model) replay() {
	said := slices.DeleteFunc(slices.Clone(m.app.Messages()), func(message helve.Message) bool { return message.Text() == "" })
	for _, message := range said[max(len(said)-replayed, 0):] {
		if words := text.Clip(message.Text(), 2000); message.Role == helve.User {
			m.echo(words)
		} else {
			m.printReply(m.reply.write(words, m.width))
			m.endReply()
		}
	}
}
