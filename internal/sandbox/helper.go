package sandbox

import (
	"encoding/gob"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const helperName = "helve-sandbox"

// gracePeriod lets a command that is being stopped remove its lock files.
const gracePeriod = 50 * time.Millisecond

// Catching the helper here makes it work in any program that links this package.
func init() {
	if os.Args[0] == helperName {
		serve(os.Stdin)
		os.Exit(0)
	}
}

type server struct {
	guard func([]mount) error
	// confined runs a function on the one thread that has given up its powers, from which commands inherit that.
	confined chan func()

	mu       sync.Mutex
	children map[int]*child
}

type child struct {
	pid    int
	status syscall.WaitStatus
	ended  chan struct{}
}

func serve(socket *os.File) {
	// Caught and not ignored, because commands would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT)
	var u setup
	if gob.NewDecoder(socket).Decode(&u) != nil {
		return
	}
	s := &server{confined: make(chan func()), children: map[int]*child{}}
	err := s.prepare(u)
	if gob.NewEncoder(socket).Encode(replyFor(err)) != nil || err != nil {
		return
	}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	go s.reap(deaths)
	defer s.endAll()

	control := make([]byte, syscall.CmsgSpace(4*4))
	for {
		n, size, _, _, err := syscall.Recvmsg(int(socket.Fd()), make([]byte, 1), control, 0)
		if err == syscall.EINTR {
			continue
		}
		messages, _ := syscall.ParseSocketControlMessage(control[:size])
		if n <= 0 || len(messages) == 0 {
			return
		}
		fds, _ := syscall.ParseUnixRights(&messages[0])
		for _, fd := range fds {
			syscall.CloseOnExec(fd)
		}
		s.launch(os.NewFile(uintptr(fds[0]), "line"), fds[1:])
	}
}

func replyFor(err error) reply {
	if err != nil {
		return reply{Failure: err.Error()}
	}
	return reply{}
}

func (s *server) prepare(u setup) (err error) {
	if s.guard, err = confineProcess(u); err != nil {
		return err
	}
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		result <- confineThread(u)
		for f := range s.confined {
			f()
		}
	}()
	return <-result
}

// launch starts one command. Launches take turns, so none inherits another's descriptors.
func (s *server) launch(line *os.File, streams []int) {
	var r request
	var c *child
	err := gob.NewDecoder(line).Decode(&r)
	if err == nil {
		err = s.guard(r.Mounts)
	}
	if err == nil {
		done := make(chan struct{})
		s.confined <- func() { c, err = s.fork(r, streams); close(done) }
		<-done
	}
	for _, fd := range streams {
		_ = syscall.Close(fd)
	}
	replies := gob.NewEncoder(line)
	if _ = replies.Encode(replyFor(err)); err != nil {
		_ = line.Close()
		return
	}
	reported := make(chan struct{})
	go func() {
		<-c.ended
		_ = replies.Encode(reply{Status: c.status})
		close(reported)
	}()
	go func() {
		defer line.Close()
		if n, _ := line.Read(make([]byte, 1)); n > 0 {
			s.stop(c)
		}
		<-reported
	}()
}

func (s *server) fork(r request, streams []int) (*child, error) {
	env := (&exec.Cmd{Env: r.Env}).Environ() // the last of duplicates wins
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "PATH=") }); i >= 0 {
		_ = os.Setenv("PATH", strings.TrimPrefix(env[i], "PATH="))
	}
	program := r.Argv[0]
	if !strings.Contains(program, "/") {
		var err error
		if program, err = exec.LookPath(program); err != nil {
			return nil, exec.ErrNotFound
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	pid, err := syscall.ForkExec(program, r.Argv, &syscall.ProcAttr{Dir: r.Dir, Env: env,
		Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])}, Sys: &syscall.SysProcAttr{Setsid: true}})
	if err != nil {
		return nil, err
	}
	s.children[pid] = &child{pid: pid, ended: make(chan struct{})}
	return s.children[pid], nil
}

// reap collects commands, and the orphans that the helper inherits.
func (s *server) reap(deaths <-chan os.Signal) {
	for range deaths {
		s.mu.Lock()
		for {
			var status syscall.WaitStatus
			pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
			if pid <= 0 {
				break
			}
			if c := s.children[pid]; c != nil && !isClosed(c.ended) {
				c.status = status
				close(c.ended)
			}
		}
		s.mu.Unlock()
	}
}

func (s *server) stop(c *child) {
	s.mu.Lock()
	reused := s.children[c.pid] != c
	s.mu.Unlock()
	if reused {
		return
	}
	first := family(c.pid)
	signalAll(first, syscall.SIGTERM)
	select {
	case <-c.ended:
	case <-time.After(gracePeriod):
	}
	signalAll(append(first, family(c.pid)...), syscall.SIGKILL)
}

func signalAll(pids []int, sig syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, sig)
	}
}
