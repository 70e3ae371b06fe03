package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/helve/helve/internal/files"
)

// The protocol. A helper reads a setup from its stdin and answers with a reply.
// After that, each byte on its socket carries four descriptors: a line for one
// command, and that command's three streams. On the line, helve sends a request,
// the helper replies when the command has started and again when it has ended,
// and any further byte from helve means "stop it". When the socket closes,
// however helve ended, the helper ends everything.
type (
	request struct {
		Argv, Env []string
		Dir       string
		Mounts    []mount
	}
	reply struct {
		Failure string
		Status  syscall.WaitStatus
	}
)

// exchange sends a setup or a request, and returns any failure that the reply names.
func exchange(to io.Writer, message any, replies *gob.Decoder) error {
	if err := gob.NewEncoder(to).Encode(message); err != nil {
		return err
	}
	var r reply
	if err := replies.Decode(&r); err != nil {
		return err
	}
	if r.Failure != "" {
		return errors.New(r.Failure)
	}
	return nil
}

// A helper is helve's handle on a helper process.
type helper struct {
	setup  setup
	env    []string
	socket *os.File
	exited chan struct{}
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // macOS cannot create them close-on-exec
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}

func (s *Sandbox) launch(kind Kind, p Policy) (*helper, error) {
	if err := s.needScratch(); err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	h := &helper{setup: s.setupFor(kind, p), socket: ours, exited: make(chan struct{})}
	h.env = s.environment(h.setup)
	process := &exec.Cmd{Path: ownProgram(), Args: []string{helperName}, Dir: "/", Stdin: theirs, SysProcAttr: helperAttributes(h.setup),
		Env: []string{"PATH=" + os.Getenv("PATH"), "GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"}}
	err = process.Start()
	_ = theirs.Close()
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	go func() {
		_ = process.Wait()
		close(h.exited)
	}()
	if err := exchange(ours, h.setup, gob.NewDecoder(ours)); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (h *helper) close() {
	_ = h.socket.Close()
	select {
	case <-h.exited:
	case <-time.After(3 * time.Second): // a process may be stuck in the kernel
	}
}

// A Process is a started command.
type Process struct {
	// Done is closed when the command itself has ended. Its children may live on.
	Done <-chan struct{}
	// Status and Removed are valid once Done is closed.
	Status syscall.WaitStatus
	// Removed lists the guarded paths that the command created, and that were moved aside.
	Removed []string

	line    *os.File
	stopped chan struct{}
}

func (h *helper) start(r request, c Command, absent []string) (*Process, error) {
	line, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	rights := syscall.UnixRights(int(theirs.Fd()), int(c.Stdin.Fd()), int(c.Stdout.Fd()), int(c.Stderr.Fd()))
	err = syscall.Sendmsg(int(h.socket.Fd()), []byte{0}, rights, nil, 0)
	_ = theirs.Close()
	replies := gob.NewDecoder(line)
	if err == nil {
		err = exchange(line, r, replies)
	}
	if err != nil {
		_ = line.Close()
		return nil, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}

	done := make(chan struct{})
	p := &Process{Done: done, line: line, stopped: make(chan struct{})}
	go func() {
		var ended reply
		if replies.Decode(&ended) != nil {
			ended.Status = syscall.WaitStatus(syscall.SIGKILL) // it died with its helper
		}
		p.Status, p.Removed = ended.Status, moveAside(absent)
		close(done)
		_, _ = io.Copy(io.Discard, line)
		close(p.stopped)
	}()
	return p, nil
}

// moveAside disarms what a mount could not guard, because it did not exist.
func moveAside(paths []string) (moved []string) {
	for _, path := range paths {
		if files.Exists(path) && os.Rename(path, fmt.Sprintf("%s.blocked-%d", path, time.Now().UnixNano())) == nil {
			moved = append(moved, path)
		}
	}
	return moved
}

// Stop ends the command and its children, and waits for that.
func (p *Process) Stop() {
	_, _ = p.line.Write([]byte{0})
	<-p.stopped
}

// Release lets go of the command. Its children live until the sandbox closes.
func (p *Process) Release() {
	_ = syscall.Shutdown(int(p.line.Fd()), syscall.SHUT_RDWR)
	<-p.stopped
	_ = p.line.Close()
}
