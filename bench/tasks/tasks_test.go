package tasks

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
)

// openFolder returns a temporary folder that an unprivileged user can enter.
func openFolder(t *testing.T) string {
	dir, err := os.MkdirTemp("", "helve-tasks-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	Must(t, os.Chmod(dir, 0o755))
	return dir
}

func TestEachCheckFailsAtFirstAndPassesOnItsSolution(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the tasks need python3")
	}
	tasks, err := load("*/*")
	Must(t, err)
	for _, task := range tasks {
		t.Run(task.name, func(t *testing.T) {
			t.Parallel()
			s := newStage(openFolder(t))
			Must(t, s.set(task))
			Must(t, s.handOver())
			if s.judge(t.Context(), task, "Done.") == nil {
				t.Error("the check passes before any work")
			}
			answer, err := s.script(t.Context(), task.solution)
			Must(t, err)
			Must(t, s.judge(t.Context(), task, answer))
		})
	}
}

func TestARunIsJudgedByTheCheckAndCountedAtTheRelay(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the stand-in agent needs python3")
	}
	Isolate(t)
	t.Setenv("BENCH_KEY", "the-real-key")
	server := fake.New(t, fake.Say("OK"), fake.Say("a"), fake.Say("b"))
	o, err := Parse([]string{"--url", server.URL, "--agents", "helve", "--key-env", "BENCH_KEY"})
	Must(t, err)
	o.tasks = []task{
		{name: "set/tiny-a", prompt: "yes", check: `[ "$ANSWER" = yes ]`},
		{name: "set/tiny-b", prompt: "no", check: `[ "$ANSWER" = yes ]`},
	}
	scratch := openFolder(t)
	program := filepath.Join(scratch, "agent")
	Must(t, os.WriteFile(program, []byte(`#!/usr/bin/env python3
import os, sys, urllib.request
url = open(os.path.expanduser("~/.config/helve/config.toml")).read().split('"')[1]
urllib.request.urlopen(url + "/v1/messages", b'{"max_tokens":9,"messages":[{"role":"user","content":"hi"}]}').read()
print(os.environ.get("BENCH_KEY", sys.argv[-1]), end="")
`), 0o755))

	var out strings.Builder
	Must(t, Run(t.Context(), o, scratch, func(string) string { return program }, &out))
	Contains(t, out.String(), "| helve | set/tiny | 1 of 2 | 1 | 30 | 40 |")
	Equal(t, server.Last().Header.Get("X-Api-Key"), "the-real-key")
}
