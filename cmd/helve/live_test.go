package main

import (
	"os"
	"testing"

	. "github.com/helve/helve/internal/testenv"
)

// TestLive gives a real model the Fibonacci task. It runs only when HELVE_LIVE_URL names a server that needs no key.
func TestLive(t *testing.T) {
	url, model := os.Getenv("HELVE_LIVE_URL"), os.Getenv("HELVE_LIVE_MODEL")
	if url == "" {
		t.Skip("HELVE_LIVE_URL is not set")
	}
	_, helve := newProject(t, url)
	t.Log(output(t, helve("-p", "Write hello.py, which prints the first 10 Fibonacci numbers starting from 0, and run it.",
		"--model", model, "--max-turns", "12", "--max-tokens", "2000")))
	Contains(t, output(t, helve("tool", "bash", `{"command":"python3 hello.py"}`)), "21", "34")
}
