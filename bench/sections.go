package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/session"
)

func (b *bench) besidePi() {
	installed := installPi()
	pi := agent{"read", func(home, url string) *exec.Cmd {
		write(home+"/.pi/agent/models.json", fmt.Sprintf(`{"providers":{"bench":{"baseUrl":%q,"api":"anthropic-messages","apiKey":"dummy",
			"models":[{"id":"scripted","contextWindow":1000000}]}}}`, url))
		return scrubbed(home, []string{"PI_OFFLINE=1", "PI_TELEMETRY=0"}, installed+piProgram, "--provider", "bench", "--model", "scripted", "-p", "go")
	}}
	dir := withFiles(b.folder())
	measure := func(a agent, path string) (figures [6]float64) {
		var reads []result
		figures[0] = median(15, func() float64 { return b.play(a, play{dir: dir}).start })
		figures[1] = median(5, func() float64 {
			reads = append(reads, b.play(a, play{dir: dir, steps: 100, call: reading}))
			return mean(reads[len(reads)-1].steps)
		})
		figures[2] = median(5, func() float64 { return mean(b.play(a, play{dir: dir, steps: 100, call: echoing}).steps) })
		for _, r := range reads {
			figures[3] = max(figures[3], r.megabytes)
		}
		figures[4] = float64(len(gjson.GetBytes(reads[0].last, "system").Raw) + len(gjson.GetBytes(reads[0].last, "tools").Raw))
		must(fmt.Sscan(run("du", "-sb", path), &figures[5]))
		figures[5] /= 1e6
		return figures
	}
	ours, theirs := measure(b.helveWith("-p", "go"), b.helve), measure(pi, installed)
	fmt.Println("| | helve | pi | pi / helve |\n|---|---|---|---|")
	for i, name := range []string{"Start to first request, ms", "Read step, ms", "bash step, ms", "Peak memory, MB", "Prompt and tools, bytes", "Installed size, MB"} {
		fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", name, ours[i], theirs[i], theirs[i]/ours[i])
	}
}

func (b *bench) longRun() {
	dir := withFiles(b.folder())
	long := func(steps int) result {
		return b.play(b.helveWith("-p", "go", "--max-turns", "0"), play{dir: dir, steps: steps, call: reading})
	}
	short, r := long(100), long(1000)
	var received bytes.Buffer
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		received.Reset()
		must(io.Copy(&received, request.Body))
	}))
	defer server.Close()
	sending := median(101, func() float64 {
		began := time.Now()
		check(must(http.Post(server.URL, "application/json", bytes.NewReader(r.last))).Body.Close())
		return since(began)
	})
	fmt.Printf("Near step 1,000: %.2f ms a step; a bare POST of the same %.1f MB takes %.2f ms\n", middle(r.steps[950:]), float64(len(r.last))/1e6, sending)
	fmt.Printf("Peak memory: %.1f MB after 100 steps, %.1f MB after 1,000\n", short.megabytes, r.megabytes)
}

// timed returns a command's median time, and its peak memory.
func timed(command func() *exec.Cmd) (milliseconds, megabytes float64) {
	return median(15, func() float64 {
		c, began := command(), time.Now()
		check(c.Run())
		megabytes = max(megabytes, float64(c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)*1024/1e6)
		return since(began)
	}), megabytes
}

func (b *bench) search() {
	home := b.folder()
	for _, pattern := range []string{"ErrShortWrite", `func \w+Handler\(`} {
		ours, megabytes := timed(func() *exec.Cmd {
			return scrubbed(home, nil, b.helve, "-C", b.goSource, "tool", "grep", fmt.Sprintf(`{"pattern":%q}`, pattern))
		})
		fmt.Printf("%s: helve %.0f ms in at most %.0f MB", pattern, ours, megabytes)
		if _, err := exec.LookPath("rg"); err == nil {
			theirs, _ := timed(func() *exec.Cmd {
				rg := scrubbed(home, nil, "rg", "--hidden", "-n", pattern, b.goSource)
				rg.Stdout = io.Discard // with /dev/null, it would stop at the first match
				return rg
			})
			fmt.Printf(", ripgrep %.0f ms", theirs)
		}
		fmt.Println()
	}
}

func (*bench) sandbox() {
	for line := range strings.Lines(run("go", "test", "-run=^$", "-bench=Command", "-benchtime=2s", "./internal/sandbox")) {
		if strings.HasPrefix(line, "Benchmark") {
			fmt.Print(line)
		}
	}
}

func (b *bench) sessions() {
	dir, home := b.folder(), b.folder()
	defer os.Unsetenv("XDG_STATE_HOME")
	check(os.Setenv("XDG_STATE_HOME", home+"/.local/state"))
	store := func(rounds int) {
		log := session.New(dir)
		defer log.Close()
		check(log.Append(context.Background(), helve.UserMessage("a task")))
		for i := range rounds {
			id := fmt.Sprint("toolu_", i)
			check(log.Append(context.Background(), helve.Message{Role: helve.Assistant, Blocks: []helve.Block{{Type: helve.CallBlock, ID: id, Name: "bash", Text: `{"command":"make"}`}}}))
			check(log.Append(context.Background(), helve.Message{Role: helve.User, Blocks: []helve.Block{{Type: helve.ResultBlock, ID: id, Text: strings.Repeat("a line of output, \"quoted\"\n", 330)}}}))
		}
	}
	for range 999 {
		store(1)
	}
	time.Sleep(20 * time.Millisecond) // so that the large one is the latest
	store(5000)
	listing, _ := timed(func() *exec.Cmd { return scrubbed(home, nil, b.helve, "-C", dir, "sessions") })
	fmt.Printf("Listing 1,000 sessions: %.0f ms\n", listing)
	fmt.Printf("Resuming 50 MB, until a request with all of it leaves: %.0f ms\n", median(5, func() float64 {
		return b.play(b.helveWith("-p", "go", "-c", "--context-window", "100000000"), play{dir: dir, home: home}).start
	}))
}

func (b *bench) undo() {
	one, ten := b.folder(), b.folder()
	run("cp", "-r", b.goSource, one)
	run("chmod", "-R", "u+w", one)
	for i := range 10 {
		run("cp", "-rl", one, fmt.Sprint(ten, "/", i))
	}
	for _, tree := range [][2]string{{"100 files", b.folder()}, {"Go's source", one}, {"ten times that", ten}} {
		dir, home, a := withFiles(tree[1]), b.folder(), b.helveWith("-p", "go")
		start := median(5, func() float64 { return b.play(a, play{dir: dir}).start })
		cold := b.play(a, play{dir: dir, home: home, steps: 21, call: echoing})
		reads := b.play(a, play{dir: dir, steps: 100, call: reading})
		fmt.Printf("%s: first request %.1f ms, first command %.0f ms, later commands %.1f ms, reads during the first snapshot %.2f ms\n",
			tree[0], start, cold.steps[0], middle(cold.steps[1:]), middle(reads.steps))
	}
}

func (b *bench) terminal() {
	dir, idle := b.folder(), ""
	cpu := func(pid int) string {
		return strings.Join(strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))))[13:15], "+")
	}
	ready := median(11, func() float64 {
		command, began := b.helveWith().command(b.folder(), "http://127.0.0.1:1"), time.Now()
		command.Dir = dir
		screen := must(pty.StartWithSize(command, &pty.Winsize{Cols: 80, Rows: 24}))
		defer screen.Close()
		waitFor := func(words string) {
			for seen, piece := "", make([]byte, 4096); !strings.Contains(seen, words); {
				seen += string(piece[:must(screen.Read(piece))])
			}
		}
		waitFor("\x1b[?") // the terminal is raw, so only helve can echo
		must(screen.WriteString("Ω"))
		waitFor("Ω")
		took := since(began)
		if idle == "" {
			time.Sleep(2 * time.Second)
			idle = cpu(command.Process.Pid)
			time.Sleep(5 * time.Second)
			idle += " before and " + cpu(command.Process.Pid) + " after"
		}
		check(command.Process.Signal(syscall.SIGTERM))
		_ = command.Wait()
		return took
	})
	fmt.Printf("Start to a typed key on screen: %.0f ms\nCPU ticks around 5 idle seconds: %s\n", ready, idle)
	trace := must(scrubbed(dir, []string{"GODEBUG=inittrace=1"}, b.helve, "--version").CombinedOutput())
	var all, terminal float64
	for line := range strings.Lines(string(trace)) {
		var name, at string
		var took float64
		if n, _ := fmt.Sscanf(line, "init %s %s ms, %f", &name, &at, &took); n == 3 {
			if all += took; strings.Contains(name, "charm") || strings.Contains(name, "width") || strings.Contains(name, "terminfo") {
				terminal += took
			}
		}
	}
	fmt.Printf("Package initialisation: %.2f ms, of which the terminal's libraries take %.2f ms\n", all, terminal)
}
