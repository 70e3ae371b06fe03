// Package demo is a scripted stand-in for a model, so that helve can be watched without a key.
package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/helve/helve"
)

// Name is what the stand-in is called on screen.
const Name = "scripted demo (not a real model)"

// Prompts are the user's lines.
var Prompts = []string{"Write hello.py, which prints the first Fibonacci numbers, and run it.", "Make it print 15 of them."}

const program = `def fib(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


print(*(fib(i) for i in range(10)))
`

// Command is the only command that the script runs.
const Command = "python3 hello.py"

type step struct {
	say, tool string
	arguments map[string]string
}

var script = []step{
	{"I'll write the program first.", "write_file", map[string]string{"path": "hello.py", "content": program}},
	{"", "read_file", map[string]string{"path": "hello.py"}},
	{"", "bash", map[string]string{"command": Command}},
	{say: "I wrote `hello.py` and ran it. It printed: %s"},
	{"", "edit_file", map[string]string{"path": "hello.py", "old_text": "range(10)", "new_text": "range(15)"}},
	{"", "bash", map[string]string{"command": Command}},
	{say: "I changed `range(10)` to `range(15)`. Now it prints: %s"},
}

// Model plays the script, pausing between words so that a person can follow. Its answers quote what the tools really returned.
func Model(pause time.Duration) helve.Model {
	next := 0
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		s := script[next%len(script)]
		next++
		if last := r.Messages[len(r.Messages)-1].Blocks[0]; s.tool == "" && last.IsError {
			s.say = "The program did not run (the demo needs python3): " + last.Text
		} else if s.tool == "" {
			s.say = fmt.Sprintf(s.say, last.Text)
		}
		for word := range strings.SplitAfterSeq(s.say, " ") {
			select {
			case <-ctx.Done():
				return helve.Message{}, ctx.Err()
			case <-time.After(pause):
				r.OnDelta(helve.Block{Type: helve.TextBlock, Text: word})
			}
		}
		reply := helve.Message{Blocks: []helve.Block{{Type: helve.TextBlock, Text: s.say}}}
		if s.tool != "" {
			input, _ := json.Marshal(s.arguments)
			reply.Blocks = append(reply.Blocks, helve.Block{Type: helve.CallBlock, ID: fmt.Sprint("demo_", next), Name: s.tool, Text: string(input)})
		}
		return reply, nil
	})
}
