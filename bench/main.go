// Command bench measures helve against a scripted loopback server, and pi beside it: go run ./bench
//
// It needs Linux. It installs pi with npm, and compares search with ripgrep if that is on PATH.
// Arguments name the sections to run. docs/performance.md states the method.
//
// With a real model, it measures how many tasks each agent completes: go run ./bench tasks --url URL
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type bench struct {
	scratch, helve, goSource string
}

var sections = []struct {
	name string
	run  func(*bench)
}{
	{"peer", (*bench).besidePi}, {"long", (*bench).longRun}, {"search", (*bench).search}, {"sandbox", (*bench).sandbox},
	{"sessions", (*bench).sessions}, {"undo", (*bench).undo}, {"terminal", (*bench).terminal},
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "tasks" {
		if err := runTasks(os.Args[2:]); err != nil {
			log.Fatal(err)
		}
		return
	}
	b := &bench{scratch: must(os.MkdirTemp("/var/tmp", "helve-bench-"))}
	defer os.RemoveAll(b.scratch)
	b.helve, b.goSource = buildHelve(b.scratch), filepath.Join(run("go", "env", "GOROOT"), "src")
	for _, s := range sections {
		if len(os.Args) == 1 || slices.Contains(os.Args, s.name) {
			fmt.Printf("\n## %s\n", s.name)
			s.run(b)
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func run(program string, args ...string) string {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	return strings.TrimSpace(string(must(command.Output())))
}

func (b *bench) folder() string { return must(os.MkdirTemp(b.scratch, "")) }

func write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, []byte(content), 0o644))
}

// median takes a measurement so many times.
func median(times int, measure func() float64) float64 {
	var values []float64
	for range times {
		values = append(values, measure())
	}
	return middle(values)
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}
