package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/limits"
	"github.com/helve/helve/internal/permission"
	"github.com/helve/helve/internal/small"
)

func bashInput(command string) string {
	input, _ := json.Marshal(map[string]any{"command": command, "timeout": time.Hour.Seconds()})
	return string(input)
}

// Call runs one tool just as if a model had called it, as a turn of its own.
func (a *App) Call(ctx context.Context, name, input string) helve.Result {
	a.tracker.Begin(a.log.ID)
	defer a.tracker.End()
	return a.call(ctx, name, input)
}

// Shell runs the user's own command, and keeps its output for the model's next step.
func (a *App) Shell(ctx context.Context, command string) {
	result := a.Call(permission.Approved(ctx), "bash", bashInput(command))
	a.Send(limits.Note(fmt.Sprintf("The user ran a command:\n$ %s\n%s", command, result.Text)))
}

// Prompt returns the user's message with the files that it mentions. A mention that names no file is just a word.
func (a *App) Prompt(ctx context.Context, text string, mentioned []string) helve.Message {
	message := helve.UserMessage(text)
	for _, path := range mentioned {
		if !files.Exists(files.Absolute(a.workspace.Dir, path)) {
			path = strings.TrimRight(path, ".,;:!?)")
		}
		target := files.Absolute(a.workspace.Dir, path)
		if path == "" || !files.Exists(target) {
			continue
		}
		// The user may name a file anywhere. A link in the workspace is the project's doing, and gains nothing.
		if info, err := os.Lstat(target); err == nil && info.Mode().IsRegular() && !files.Within(a.workspace.Dir, filepath.Clean(target)) {
			a.workspace.AllowReading(target)
		}
		input, _ := json.Marshal(map[string]string{"path": path})
		result := a.call(ctx, "read_file", string(input))
		message.Blocks = append(message.Blocks, limits.Note(fmt.Sprintf("<file path=%q>\n%s\n</file>", path, result.Text)).Blocks...)
		for _, image := range result.Images {
			image.ID = ""
			message.Blocks = append(message.Blocks, image)
		}
	}
	return message
}

// quietCaller runs tools under all the guards, and shows nothing of that.
func (a *App) quietCaller(ctx context.Context) small.Caller {
	return func(name, input string) helve.Result { return a.callThrough(ctx, a.guards(), name, input) }
}

func (a *App) call(ctx context.Context, name, input string) helve.Result {
	return a.callThrough(ctx, a.middleware(), name, input)
}

func (a *App) callThrough(ctx context.Context, chain []func(helve.Tool) helve.Tool, name, input string) (result helve.Result) {
	reply := helve.Message{Blocks: []helve.Block{{Type: helve.CallBlock, ID: "direct_" + rand.Text()[:8], Name: name, Text: input}}}
	agent := helve.Agent{Tools: a.Tools, Middleware: chain, Model: helve.ModelFunc(func(context.Context, helve.Request) (helve.Message, error) {
		defer func() { reply = helve.Message{} }() // the second reply ends the run
		return reply, nil
	})}
	session := helve.Memory{helve.UserMessage(name)}
	if _, err := agent.Run(ctx, &session); len(session) < 3 {
		return result.WithError(err)
	}
	blocks := session[2].Blocks
	return helve.Result{Text: blocks[0].Text, IsError: blocks[0].IsError, Images: blocks[1:]}
}
