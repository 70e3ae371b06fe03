package main

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/helve/helve/bench/tasks"
)

const (
	piPackage = "@mariozechner/pi-coding-agent@0.73.1"
	piProgram = "/node_modules/.bin/pi"
)

// buildHelve builds the binary as for a release, and returns its path.
func buildHelve(dir string) string {
	program := filepath.Join(dir, "helve")
	run("env", "CGO_ENABLED=0", "go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/helve")
	return program
}

// installPi returns the folder that holds pi, which is kept between runs.
func installPi() string {
	dir := filepath.Join(must(os.UserCacheDir()), "helve-bench", "pi")
	if _, err := os.Stat(dir + piProgram); err != nil {
		run("npm", "install", "--prefix", dir, "--no-audit", "--no-fund", "--ignore-scripts", piPackage)
	}
	return dir
}

// runTasks installs the agents where an unprivileged user can run them, and plays the tasks.
func runTasks(args []string) error {
	options, err := tasks.Parse(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scratch := must(os.MkdirTemp("/var/tmp", "helve-bench-"))
	defer os.RemoveAll(scratch)
	install := func(agent string) string {
		if agent == "helve" {
			return buildHelve(scratch)
		}
		run("cp", "-a", installPi(), scratch+"/pi")
		return scratch + "/pi" + piProgram
	}
	return tasks.Run(ctx, options, scratch, install, os.Stdout)
}
