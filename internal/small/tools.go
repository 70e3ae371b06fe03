package small

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/arguments"
	"github.com/helve/helve/internal/wire"
)

var (
	errHalted = errors.New("this call did not run, because an earlier call of the same reply failed. " +
		"Deal with that failure first, with one call")
	errRepeated = errors.New("this call did not run, because you have just made it. Its result is above")
	errQuestion = errors.New("this call did not run, because the user only asked a question. Change no file; just answer")
)

// A Turn watches the calls of one turn.
type Turn struct {
	// Task is what the user asked.
	Task string
	// Call is for what the model is shown. A file that is read with Peek does not count as seen.
	Call, Peek Caller
	Notify     func(string)

	mu sync.Mutex
	// failed is about the current reply, and acted about the whole turn.
	failed, acted bool
	previous      string
	// warned says that the model has been told once to leave a file alone.
	warned bool
	// tested names the code under a test that the task says is failing.
	tested string
	// checks counts the replies in a row that only check work which is done.
	checks int
	// briefed says that the task came with the content of some files.
	briefed bool
}

// Tool is the middleware.
func (t *Turn) Tool(tool helve.Tool) helve.Tool {
	if tool.Name == "edit_file" {
		tool.Run = t.editing(tool.Run)
	}
	run := tool.Run
	tool.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		call = t.withoutRoot(call)
		effects, err := tool.Effects(call)
		changes := err == nil && !effects.ReadOnly
		if err := t.admit(call, changes); err != nil {
			return helve.Result{}, err
		}
		result, err := run(ctx, call)
		t.record(call, changes && !matches(onlyLooks, effects.Command), err == nil && !result.IsError)
		return result, err
	}
	return tool
}

// withoutRoot takes "/src/a.py" for the project's src/a.py, if that exists. A small model cannot be talked out of the slash.
func (t *Turn) withoutRoot(call helve.Call) helve.Call {
	relative, rooted := strings.CutPrefix(gjson.GetBytes(call.Input, "path").Str, "/")
	if _, builtIn := descriptions[call.Name]; !builtIn || !rooted {
		return call
	}
	given, err := arguments.Object(call.Input)
	if err == nil && t.Peek.read("/"+relative).IsError && !t.Peek.read(relative).IsError {
		given["path"] = wire.Marshal(relative)
		call.Input = wire.Marshal(given)
	}
	return call
}

// admit stops a reply's changes at its first failure: the model wrote the later calls believing that it had worked.
// It also stops a change that has just been made, which a small model often writes again as it reports it.
func (t *Turn) admit(call helve.Call, changes bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, builtIn := descriptions[call.Name]
	switch {
	case changes && t.failed:
		return errHalted
	case changes && builtIn && call.Name != "bash" && !t.warned && isQuestion(t.Task):
		t.warned = true
		return errQuestion
	case changes && builtIn && !t.warned && t.tested != "" && matches(testFile, gjson.GetBytes(call.Input, "path").Str):
		t.warned = true
		return fmt.Errorf("this call did not run, because it changes the test. Find the bug in %s, and fix it there", t.tested)
	case changes && builtIn && t.previous == identity(call):
		t.previous = "" // A model that insists may be waiting for something.
		return errRepeated
	}
	return nil
}

func (t *Turn) record(call helve.Call, changes, succeeded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failed = t.failed || !succeeded
	t.acted = t.acted || changes && succeeded
	t.previous = ""
	if succeeded {
		t.previous = identity(call)
	}
}

func identity(call helve.Call) string {
	given, _ := arguments.Object(call.Input)
	return call.Name + string(wire.Marshal(given))
}
