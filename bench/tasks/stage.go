package tasks

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// nobody is the user and the group that agents and checks run as when the benchmark is started by root.
	nobody     = 65534
	checkLimit = 30 * time.Second
)

// A stage is where a task is played. Every task gets the same paths, so that a server's prompt cache serves them all.
type stage struct{ work, home string }

func newStage(scratch string) stage {
	return stage{work: filepath.Join(scratch, "project"), home: filepath.Join(scratch, "home")}
}

// set clears the stage and puts the task's project on it.
func (s stage) set(t task) error {
	for _, dir := range []string{s.work, s.home} {
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
	}
	return t.unpack(s.work)
}

// handOver gives the stage's files to the user who plays on it.
func (s stage) handOver() error {
	if os.Getuid() != 0 {
		return nil
	}
	for _, dir := range []string{s.work, s.home} {
		err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			return os.Lchown(path, nobody, nobody)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// command returns a command that has no privileges, and nothing of the user's environment but PATH.
// When ctx ends, so does its whole process group.
func (s stage) command(ctx context.Context, argv []string, env ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir = s.work
	command.Env = append(env, "HOME="+s.home, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1")
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if os.Getuid() == 0 {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	return command
}

// script runs one of a task's scripts, which stops at its first failing line.
func (s stage) script(ctx context.Context, source string, env ...string) (output string, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkLimit)
	defer cancel()
	printed, err := s.command(ctx, []string{"/bin/bash", "-e", "-c", source}, env...).CombinedOutput()
	return string(printed), err
}

// judge returns nil if the task's check passes.
func (s stage) judge(ctx context.Context, t task, answer string) error {
	_, err := s.script(ctx, t.check, "ANSWER="+answer)
	return err
}
