// Package report turns what passes through the model and the tools into events.
package report

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/shell"
)

var deltaTypes = map[helve.BlockType]event.Type{helve.TextBlock: event.Text, helve.ThinkingBlock: event.Thinking}

// Model reports replies as they stream.
func Model(next helve.Model, emit event.Sink) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		r.OnDelta = func(b helve.Block) { emit(event.Event{Type: deltaTypes[b.Type], Text: b.Text}) }
		r.OnRetry = func(reason string) { emit(event.Event{Type: event.Retry, Text: reason}) }
		reply, err := next.Generate(ctx, r)
		if err == nil {
			emit(event.Event{Type: event.Reply, Text: reply.Text(), Usage: reply.Usage})
		}
		if reply.Stop == helve.Cut && len(reply.Calls()) > 0 {
			emit.Notify("the reply was cut off by the token limit; an unfinished call does not run")
		}
		return reply, err
	})
}

// Tools reports each call, its output as it comes, and its result.
func Tools(emit event.Sink) func(helve.Tool) helve.Tool {
	return func(t helve.Tool) helve.Tool {
		run := t.Run
		t.Run = func(ctx context.Context, call helve.Call) (result helve.Result, err error) {
			started := event.Event{Type: event.ToolCall, ID: call.ID, Name: call.Name, Text: mainArgument(t, call)}
			if json.Valid(call.Input) {
				started.Input = call.Input
			}
			emit(started)
			shown := result.WithError(errors.New("the tool panicked"))
			defer func() {
				emit(event.Event{Type: event.ToolResult, ID: call.ID, Name: call.Name, Text: shown.Text, IsError: shown.IsError, Diff: shown.Diff})
			}()
			result, err = run(shell.WithWatcher(ctx, func(output string) {
				emit(event.Event{Type: event.ToolOutput, ID: call.ID, Text: output})
			}), call)
			shown = result.WithError(err)
			return result, err
		}
		return t
	}
}

// mainArgument is the first one that the tool requires.
func mainArgument(t helve.Tool, call helve.Call) string {
	name := gjson.GetBytes(t.Schema, "required.0").Str
	return cmp.Or(gjson.GetBytes(call.Input, gjson.Escape(name)).String(), string(call.Input))
}
