package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/term"

	fake "github.com/helve/helve/internal/fakemodel"
	"github.com/helve/helve/internal/files"
	. "github.com/helve/helve/internal/testenv"
)

// A terminal runs helve in a pseudo-terminal, and shows what a person would see.
type terminal struct {
	*testing.T
	command *exec.Cmd
	pty     *os.File
	before  *term.State

	mu       sync.Mutex
	emulator *vt.Emulator
}

func openTerminal(t *testing.T, command *exec.Cmd) *terminal {
	const width, height = 80, 120
	ours, theirs, err := pty.Open()
	Must(t, err)
	Must(t, pty.Setsize(ours, &pty.Winsize{Cols: width, Rows: height}))
	s := &terminal{T: t, command: command, pty: ours, emulator: vt.NewEmulator(width, height)}
	s.before, err = term.GetState(int(ours.Fd()))
	Must(t, err)
	command.Stdin, command.Stdout, command.Stderr = theirs, theirs, theirs
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	Must(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
		_, _ = theirs.Close(), ours.Close()
	})
	go func() { _, _ = io.Copy(ours, s.emulator) }() // the terminal's answers to queries
	go func() { _, _ = io.Copy(s, ours) }()
	return s
}

func (s *terminal) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.Write(p)
}

func (s *terminal) screen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.emulator.String()
}

func (s *terminal) until(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited for %s:\n%s", what, strings.TrimSpace(s.screen()))
		}
	}
}

// after waits for words on the screen, and then types.
func (s *terminal) after(words, keys string) {
	s.Helper()
	s.until(words, func() bool { return strings.Contains(s.screen(), words) })
	_, err := s.pty.WriteString(keys)
	Must(s, err)
}

// whenIdle is after, for keys that must also wait for the work to end.
func (s *terminal) whenIdle(words, keys string) {
	s.Helper()
	s.after(words, "")
	s.after("Ask for something", keys)
}

func (s *terminal) exits(code int) {
	s.Helper()
	_ = s.command.Wait()
	Equal(s, s.command.ProcessState.ExitCode(), code)
	now, err := term.GetState(int(s.pty.Fd()))
	Must(s, err)
	Equal(s, reflect.DeepEqual(now, s.before), true)
}

func TestAConversationOnATerminal(t *testing.T) {
	server := fake.New(t, fake.Use("edit_file", `{"path":"notes.txt","old_text":"ten","new_text":"十五"}`), fake.Say("**Edited** it."), fake.Say("Recalled."))
	dir, helve := newProject(t, server.URL)
	Write(t, dir, "notes.txt", "ten\n")
	s := openTerminal(t, helve())
	s.whenIdle("sandbox:", "!echo shared-$((6*7))\r")
	s.whenIdle("shared-42", "改 @no\t\n第二行错\x7f\r")
	s.whenIdle("Changed: notes.txt", "/und\t\r")
	s.whenIdle("restored notes.txt", "\x1b[Z")
	s.after("read-only", "/exit\r")
	s.exits(0)
	s.after("helve -r ", "")
	Contains(t, s.screen(), "-ten", "+十五", "Edited it.")
	Contains(t, server.Requests()[0].Body, "shared-42", `改 @notes.txt \n第二行"`, `<file path=\"notes.txt\">\nten`)
	Equal(t, Read(dir, "notes.txt"), "ten\n")

	s = openTerminal(t, helve())
	s.whenIdle("sandbox:", "/resume\r")
	s.after("Resume which", "\r")
	s.whenIdle("Edited it.", "\x1b[A")
	s.after("❯ /resume\n", "\x03again\r")
	s.whenIdle("Recalled.", "")
	Contains(t, server.Last().Body, "user undid")
	Must(t, s.command.Process.Signal(syscall.SIGTERM))
	s.exits(130)
}

func TestApprovalSteeringAndInterruption(t *testing.T) {
	server := fake.New(t, fake.Use("bash", `{"command":"touch ran # \u001b[2K"}`), fake.Use("bash", `{"command":"touch refused"}`), fake.Reply{Text: "Early words", Fault: "stall"})
	dir, helve := newProject(t, server.URL)
	s := openTerminal(t, helve("--permission-mode", "ask", "go"))
	s.after("touch ran # ␛[2K", "y")
	s.after("❯ y", "es, tabs\r")
	s.after("yes, tabs", "")
	Equal(t, Read(dir, "ran"), "(missing)")
	time.Sleep(time.Second)
	s.after("always allow", "y")
	s.after("touch refused", "")
	time.Sleep(time.Second)
	s.after("no, with a reason", "r")
	s.after("Tell the model", "not that\r")
	s.after("Early words", "\x1b")
	s.whenIdle("Interrupted.", "\x03")
	s.exits(0)
	Equal(t, Read(dir, "ran")+Read(dir, "refused"), "(missing)")
	Contains(t, server.Last().Body, "yes, tabs", "The user says: not that")
}

func TestTheFirstMinute(t *testing.T) {
	server := fake.New(t, fake.Say("OK"), fake.Say("Hello there."))
	_, helve := newProject(t, "")
	Write(t, files.Config(), "config.toml", "model = 'old'\neffort = 'low'\n")
	command := helve()
	command.Env = append(command.Env, "ANTHROPIC_API_KEY=")
	s := openTerminal(t, command)
	s.after("DeepSeek", "kk\r")
	s.after("Base URL", server.URL+"\r")
	s.after("Which API", "\r")
	s.after("API key", "typed-key")
	s.after("••••", "\r")
	s.after("fake-large", "\r")
	s.whenIdle("Saved in", "hi\r")
	s.whenIdle("Hello there.", "q\r")
	s.exits(0)
	Contains(t, s.screen(), "!typed-key")
	info, err := os.Stat(files.Config("config.toml"))
	Must(t, err)
	last := server.Last()
	Equal(t, fmt.Sprintln(info.Mode(), last.Header.Get("X-Api-Key"), last.Get("model"), last.Get("output_config.effort")), "-rw------- typed-key fake-large low\n")
}
