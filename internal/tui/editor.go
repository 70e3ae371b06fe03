package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/helve/helve/internal/event"
)

// A paste beyond either of these shows as a placeholder.
const maxPasteLines, maxPasteBytes = 6, 800

// An editor holds the draft. It moves and deletes by grapheme, and keeps tabs.
type editor struct {
	text  string
	caret int // a byte offset
	// pastes alternates placeholders and what they stand for.
	pastes []string
	killed string
}

// editKeys are readline's. Each goes to a place in the draft, and moves there or deletes up to there.
var editKeys = []struct {
	keys string
	to   func(*editor) int
	do   func(*editor, int)
}{
	{"left ctrl+b", (*editor).left, (*editor).move},
	{"right ctrl+f", (*editor).right, (*editor).move},
	{"alt+b alt+left ctrl+left", (*editor).wordLeft, (*editor).move},
	{"alt+f alt+right ctrl+right", (*editor).wordRight, (*editor).move},
	{"home ctrl+a", (*editor).lineStart, (*editor).move},
	{"end ctrl+e", (*editor).lineEnd, (*editor).move},
	{"backspace ctrl+h shift+backspace", (*editor).left, (*editor).erase},
	{"delete ctrl+d", (*editor).right, (*editor).erase},
	{"ctrl+w alt+backspace ctrl+backspace", (*editor).wordLeft, (*editor).kill},
	{"alt+d", (*editor).wordRight, (*editor).kill},
	{"ctrl+u", (*editor).lineStart, (*editor).kill},
	{"ctrl+k", (*editor).lineEnd, (*editor).kill},
}

func (e *editor) press(key tea.KeyPressMsg) {
	for _, k := range editKeys {
		if key.Text == "" && slices.Contains(strings.Fields(k.keys), key.String()) {
			k.do(e, k.to(e))
			return
		}
	}
	e.insert(cmp.Or(key.Text, map[string]string{"ctrl+y": e.killed, "shift+enter": "\n", "alt+enter": "\n", "ctrl+j": "\n"}[key.String()]))
}

func (e *editor) move(to int) { e.caret = to }

func (e *editor) kill(to int) {
	e.killed = cmp.Or(e.text[min(e.caret, to):max(e.caret, to)], e.killed)
	e.erase(to)
}

func (e *editor) set(text string) { e.text, e.caret = text, len(text) }

func (e *editor) insert(text string) {
	e.text, e.caret = e.text[:e.caret]+text+e.text[e.caret:], e.caret+len(text)
}

func (e *editor) erase(to int) {
	e.text, e.caret = e.text[:min(e.caret, to)]+e.text[max(e.caret, to):], min(e.caret, to)
}

func (e *editor) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if count := len(lines(text)); count > maxPasteLines || len(text) > maxPasteBytes {
		e.pastes = append(e.pastes, fmt.Sprintf("[paste %d: %d lines]", len(e.pastes)/2+1, count), text)
		text = e.pastes[len(e.pastes)-2]
	}
	e.insert(text)
}

// expanded returns text with the pastes in their places.
func (e *editor) expanded(text string) string { return strings.NewReplacer(e.pastes...).Replace(text) }

func firstGrapheme(text string) string {
	if text == "" {
		return ""
	}
	cluster, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return cluster
}

// right and left pass over one grapheme, or a whole placeholder.
func (e *editor) right() int {
	for i := 0; i < len(e.pastes); i += 2 {
		if strings.HasPrefix(e.text[e.caret:], e.pastes[i]) {
			return e.caret + len(e.pastes[i])
		}
	}
	return e.caret + len(firstGrapheme(e.text[e.caret:]))
}

func (e *editor) left() int {
	for probe := (editor{text: e.text, caret: e.lineStart(), pastes: e.pastes}); probe.caret < e.caret; probe.caret = probe.right() {
		if probe.right() >= e.caret {
			return probe.caret
		}
	}
	return max(e.caret-1, 0)
}

func (e *editor) lineStart() int { return strings.LastIndexByte(e.text[:e.caret], '\n') + 1 }
func (e *editor) lineEnd() int   { return e.caret + strings.IndexByte(e.text[e.caret:]+"\n", '\n') }

func inWord(r rune) bool { return !unicode.IsSpace(r) }

func (e *editor) wordLeft() int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(e.text[:e.caret], unicode.IsSpace), inWord))
}

func (e *editor) wordRight() int {
	return len(e.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(e.text[e.caret:], unicode.IsSpace), inWord))
}

// changeLine moves the caret a line up (-1) or down (1), and reports whether there is one.
func (e *editor) changeLine(direction int) bool {
	column, target := ansi.StringWidth(e.text[e.lineStart():e.caret]), e.lineStart()-1
	if direction > 0 {
		target = e.lineEnd() + 1
	}
	if target < 0 || target > len(e.text) {
		return false
	}
	e.caret = target
	for e.caret = e.lineStart(); e.caret < e.lineEnd() && ansi.StringWidth(e.text[e.lineStart():e.caret]) < column; {
		e.caret = e.right()
	}
	return true
}

// layout wraps the draft to width, and says in which column and row the caret is.
func (e *editor) layout(width int, method ansi.Method) (rows []string, x, y int) {
	rows = []string{""}
	for at, used := 0, 0; ; {
		cluster := firstGrapheme(e.text[at:])
		shown := strings.ReplaceAll(event.Safe(cluster), "\t", "    ")
		size := method.StringWidth(shown)
		if used+size > width && used > 0 {
			rows, used = append(rows, ""), 0
		}
		if at <= e.caret {
			x, y = used, len(rows)-1
		}
		if at += len(cluster); cluster == "" {
			return rows, x, y
		} else if cluster == "\n" {
			rows, used = append(rows, ""), 0
		} else {
			rows[len(rows)-1], used = rows[len(rows)-1]+shown, used+size
		}
	}
}
