package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
)

// newProject returns a workspace, and a function that makes helve commands for it.
func newProject(t *testing.T, url string) (dir string, helve func(args ...string) *exec.Cmd) {
	dir = Isolate(t)
	return dir, func(args ...string) *exec.Cmd {
		command := exec.Command("helve", args...)
		command.Dir = dir
		command.Env = append(os.Environ(), "ANTHROPIC_API_KEY="+dummyKey, "ANTHROPIC_BASE_URL="+url, "GORACE=atexit_sleep_ms=0", "TERM=xterm-256color")
		return command
	}
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	text, err := command.CombinedOutput()
	if err != nil {
		t.Errorf("%v: %v\n%s", command.Args, err, text)
	}
	return string(text)
}

func TestFiftyKillsLoseNothing(t *testing.T) {
	server := fake.New(t, fake.Say("begun"))
	dir, helve := newProject(t, server.URL)
	t.Setenv("TMPDIR", t.TempDir())
	output(t, helve("-p", "begin", "--permission-mode", "full"))
	var steps atomic.Int64
	asked := make(chan struct{}, 1000)
	server.Improvise(0, func(fake.Request) fake.Reply {
		asked <- struct{}{}
		n := steps.Add(1)
		return fake.Reply{Thinking: "hm", Calls: []fake.Call{
			{ID: fmt.Sprint("w", n), Name: "write_file", Input: fmt.Sprintf(`{"path":"f","content":"%d"}`, n)},
			{ID: fmt.Sprint("b", n), Name: "bash", Input: fmt.Sprintf(`{"command":"echo b%d >> ran"}`, n)},
		}}
	})
	random := rand.New(rand.NewPCG(7391, 0))
	for range 50 {
		command := helve("-p", "more", "-c", "--permission-mode", "full", "--context-window", "1000000")
		for len(asked) > 0 {
			<-asked
		}
		Must(t, command.Start())
		for range random.IntN(4) { // with none, it dies while starting
			select {
			case <-asked:
			case <-time.After(time.Minute):
				t.Fatal("helve did not resume")
			}
		}
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		Must(t, command.Process.Kill())
		_ = command.Wait()
	}
	server.Improvise(0, func(fake.Request) fake.Reply { return fake.Say("ended") })
	output(t, helve("-p", "end", "-c", "--permission-mode", "full", "--context-window", "1000000"))

	// Whatever any request held is still in the last, but for a last message that later prompts joined.
	last := fake.WithoutCacheMarks(server.Last().Get("messages").Raw)
	for _, r := range server.Requests()[1:] {
		if !strings.HasPrefix(last, strings.TrimSuffix(fake.WithoutCacheMarks(r.Get("messages").Raw), `],"role":"user"}]`)) {
			t.Fatalf("the session lost part of:\n%s", r.Get("messages"))
		}
	}
	ran := strings.Fields(Read(dir, "ran"))
	Equal(t, len(slices.Compact(slices.Sorted(slices.Values(ran)))), len(ran))
	for _, id := range ran {
		Contains(t, last, `"id":"`+id+`"`)
	}
}

func TestEightAgentsShareAWorkspace(t *testing.T) {
	const steps = 10
	server := fake.New(t)
	server.Improvise(0, func(r fake.Request) fake.Reply {
		name, step := r.Get("messages.0.content.0.text").Str, r.Get("messages.#").Int()/2
		if step == steps {
			return fake.Say("done")
		}
		return fake.Reply{Calls: []fake.Call{
			{Name: "write_file", Input: fmt.Sprintf(`{"path":"shared","content":"%s"}`, strings.Repeat(name, 1000))},
			{Name: "bash", Input: fmt.Sprintf(`{"command":"echo %d >> %s; wc -l < %[2]s"}`, step, name)},
		}}
	})
	dir, helve := newProject(t, server.URL)
	var agents sync.WaitGroup
	for name := range strings.SplitSeq("abcdefgh", "") {
		agents.Go(func() { Contains(t, output(t, helve("-p", name, "--allow", "bash")), "!undo does not cover") })
	}
	agents.Wait()
	for name := range strings.SplitSeq("abcdefgh", "") {
		Equal(t, len(strings.Fields(Read(dir, name))), steps)
	}
	shared := Read(dir, "shared")
	Equal(t, shared, strings.Repeat(shared[:1], 1000))
	Equal(t, strings.Count(output(t, helve("sessions")), "\n"), 8)
	Contains(t, output(t, helve("undo", "--force")), "!left alone")
}
