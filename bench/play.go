package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/helve/helve/internal/fakemodel"
)

// An agent is a program under measurement.
type agent struct {
	readTool string
	command  func(home, url string) *exec.Cmd
}

// A play is one run: so many steps, each one call.
type play struct {
	dir, home string
	steps     int
	call      func(a agent, step int) fakemodel.Call
}

// A result holds times in milliseconds. A step lasts from the end of one reply to the end of the next request.
type result struct {
	// begun and start are when the first request began to arrive, and when all of it had.
	begun, start float64
	steps        []float64
	megabytes    float64
	last         []byte
}

func since(t time.Time) float64 { return float64(time.Since(t)) / float64(time.Millisecond) }

func reading(a agent, step int) fakemodel.Call {
	return fakemodel.Call{Name: a.readTool, Input: fmt.Sprintf(`{"path":"files/%d.txt"}`, step%100)}
}

func echoing(_ agent, step int) fakemodel.Call {
	return fakemodel.Call{Name: "bash", Input: fmt.Sprintf(`{"command":"echo %d"}`, step)}
}

// withFiles gives a folder 100 files of 2 KB to read.
func withFiles(dir string) string {
	for i := range 100 {
		write(fmt.Sprintf("%s/files/%d.txt", dir, i), strings.Repeat(fmt.Sprintf("line of file %03d, with some words in it\n", i), 50))
	}
	return dir
}

// scrubbed returns a command whose environment holds nothing of the user's but PATH.
func scrubbed(home string, env []string, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Env = append(env, "HOME="+home, "PATH="+os.Getenv("PATH"))
	return command
}

func (b *bench) helveWith(args ...string) agent {
	return agent{"read_file", func(home, url string) *exec.Cmd {
		return scrubbed(home, []string{"ANTHROPIC_API_KEY=dummy", "ANTHROPIC_BASE_URL=" + url, "TERM=xterm-256color"}, b.helve, args...)
	}}
}

func (b *bench) play(a agent, p play) (r result) {
	var (
		mu      sync.Mutex
		body    bytes.Buffer
		mark    time.Time
		command *exec.Cmd
	)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Method != http.MethodPost { // helve asks a local server about its model, and that is no step.
			http.NotFound(w, request)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		r.begun = cmp.Or(r.begun, since(mark))
		body.Reset()
		must(io.Copy(&body, request.Body))
		if r.start == 0 {
			r.start = since(mark)
		} else {
			r.steps = append(r.steps, since(mark))
		}
		reply := fakemodel.Say("done")
		if step := len(r.steps); step < p.steps {
			reply = fakemodel.Reply{Calls: []fakemodel.Call{p.call(a, step)}}
			reply.Calls[0].ID = fmt.Sprint("toolu_", step)
		} else {
			r.megabytes, r.last = treeMegabytes(command.Process.Pid), body.Bytes()
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, fakemodel.MessagesStream(reply, "", body.Len()/4))
		mark = time.Now()
	}))
	defer server.Close()

	if p.home == "" {
		p.home = b.folder()
	}
	mu.Lock()
	command = a.command(p.home, server.URL)
	log := must(os.Create(filepath.Join(b.scratch, "output")))
	defer log.Close()
	command.Dir, command.Stdout, command.Stderr, mark = p.dir, log, log, time.Now()
	check(command.Start())
	mu.Unlock()
	if err := command.Wait(); err != nil || len(r.steps) != p.steps || bytes.Contains(r.last, []byte(`"is_error":true`)) {
		panic(fmt.Sprintf("%v made %d steps of %d: %v\n%s", command.Args, len(r.steps), p.steps, err, must(os.ReadFile(log.Name()))))
	}
	return r
}

// treeMegabytes adds up the peak resident sizes of a process and its descendants.
func treeMegabytes(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var kilobytes float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(peak, &kilobytes)
	total := kilobytes * 1024 / 1e6
	for _, other := range must(filepath.Glob("/proc/[0-9]*/status")) {
		var child int
		if text, _ := os.ReadFile(other); bytes.Contains(text, fmt.Appendf(nil, "PPid:\t%d\n", pid)) {
			must(fmt.Sscanf(other, "/proc/%d/", &child))
			total += treeMegabytes(child)
		}
	}
	return total
}
