package tui

import (
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"golang.org/x/term"

	. "github.com/helve/helve/internal/testenv"
)

func TestEditingGoesByGrapheme(t *testing.T) {
	var e editor
	e.insert("a👨‍👩‍👧e\u0301你好")
	for _, code := range []rune{tea.KeyLeft, tea.KeyLeft, tea.KeyBackspace, tea.KeyBackspace, tea.KeyRight} {
		e.press(tea.KeyPressMsg{Code: code})
	}
	rows, x, y := e.layout(4, ansi.WcWidth)
	Equal(t, strings.Join(rows, "|"), "a你|好")
	Equal(t, [2]int{x, y}, [2]int{0, 1})
}

func TestALongPasteIsOnePiece(t *testing.T) {
	var e editor
	e.paste(strings.Repeat("\tx\r\n", 100))
	Equal(t, e.text, "[paste 1: 100 lines]")
	Equal(t, e.expanded(e.text), strings.Repeat("\tx\n", 100))
	e.press(tea.KeyPressMsg{Code: tea.KeyBackspace})
	Equal(t, e.text, "")
}

func TestMarkdownIsTheSameHoweverItArrives(t *testing.T) {
	Isolate(t)
	long := strings.Repeat("x", 50)
	source := "# T\n**a** *b* `c*d*` 2*3*4 __init__ List<T> \\* m[i](x)\n- one two three four five six seven eight nine\n\n|a|中|\n|-|-|\n|long|`b`|\n  ```go\n  \t*p* // " + long + "\n  ```\n\x1b]2;x\a"
	want := "T\na b c*d* 2*3*4 __init__ List<T> *\nm[i](x)\n• one two three four five six seven\n  eight nine\n\na    │ 中\nlong │ b\n```go\n\t*p* // " + long + "\n```\n␛]2;x␇"
	for _, pieces := range [][]string{{source}, strings.Split(source, "")} {
		var m markdown
		var got []string
		for _, piece := range pieces {
			got = append(got, m.write(piece, 40)...)
			m.preview(40)
		}
		Equal(t, ansi.Strip(strings.Join(append(got, m.flush(40)...), "\n")), want)
	}
}

func TestNoColor(t *testing.T) {
	Isolate(t)
	Contains(t, highlight(`return "s"`, "go"), "\x1b[35mreturn", "\x1b[32m\"s\"")
	t.Setenv("NO_COLOR", "1")
	Equal(t, highlight(`return "s"`, "go"), `return "s"`)
}

func TestMentions(t *testing.T) {
	Equal(t, strings.Join(mentions(`看@a.go，和 @"b c.png" but not me@example.com`), "|"), "a.go|b c.png")
}

type panicking struct{ form }

func (*panicking) Init() tea.Cmd { return func() tea.Msg { panic("a test of recovery") } }

func TestAPanicRestoresTheTerminal(t *testing.T) {
	Isolate(t)
	ours, theirs, err := pty.Open()
	Must(t, err)
	defer ours.Close()
	defer theirs.Close()
	go func() { _, _ = io.Copy(io.Discard, ours) }()
	// os.Stderr stays as it is, because the panic may still be printed there after the program has returned.
	defer func(in, out *os.File) { os.Stdin, os.Stdout = in, out }(os.Stdin, os.Stdout)
	os.Stdin, os.Stdout = theirs, theirs
	before, _ := term.GetState(int(theirs.Fd()))
	err = runProgram(t.Context(), &panicking{}, func(*tea.Program) {})
	after, _ := term.GetState(int(theirs.Fd()))
	Equal(t, errors.Is(err, tea.ErrProgramPanic) && reflect.DeepEqual(before, after), true)
}
