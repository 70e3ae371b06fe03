package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/helve/helve/internal/workspace"
)

var candidates = map[string][]Kind{"auto": {Seatbelt}}

func ownProgram() string {
	program, _ := os.Executable()
	return program
}

func helperAttributes(setup) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// confineProcess only probes: on macOS each command brings its own profile.
func confineProcess(u setup) (func([]mount) error, error) {
	guard := func([]mount) error { return nil }
	if u.Kind != Seatbelt {
		return guard, nil
	}
	profile := seatbeltProfile(setup{Network: u.Network}, workspace.Guards{})
	if output, err := exec.Command(sandboxExec, "-p", profile, "/usr/bin/true").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	if exec.Command(sandboxExec, "-p", profile, "/usr/bin/touch", filepath.Join(u.Masks, "probe")).Run() == nil {
		return nil, errors.New("a write outside the workspace succeeded")
	}
	return guard, nil
}

func confineThread(setup) error { return nil }

// family is the leader's process group. macOS has no way to follow a process that leaves it.
func family(leader int) []int { return []int{-leader} }

func (s *server) endAll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for pid, c := range s.children {
		// A living process with the id of an ended command belongs to someone else.
		if !isClosed(c.ended) || syscall.Kill(pid, 0) != nil {
			signalAll(family(pid), syscall.SIGKILL)
		}
	}
}
