// Package small keeps a small model on course. Such a model fills in every optional argument, copies examples,
// guesses paths, and writes many calls before it has seen one result. So it is shown less, and asked for less at once.
package small

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/markup"
	"github.com/helve/helve/internal/wire"
)

// MaxParameters is the size from which a model needs none of this.
const MaxParameters = 10e9

// Asked to say first what it will do, a small model solves the task in words, which it does far better than in a call.
const role = `You are a coding agent. You work on the user's project by calling tools.
Text alone changes nothing: to create, change, delete or run anything, call a tool.
Paths are relative to the project.

Begin each reply with one sentence that says exactly what must be done. Then make one call:
- To change or remove a line, call edit_file. Copy the whole line into old_text.
- To create a file, or to add to one, call write_file with its whole content. A program's file holds code.
- To run, count, search, copy, rename or delete files, call bash.
When a test fails, the bug is in the code that it tests.
`

// descriptions holds the built-in tools that stay on offer. The others still run if the model calls them.
var descriptions = map[string]string{
	"bash":       "Run a shell command in the project and return its output.",
	"read_file":  "Return the content of a file.",
	"write_file": "Create a file, or replace all of its content.",
	"edit_file":  "Replace whole lines of a file: old_text with new_text.",
}

// Focus wraps a model. It gives it a shorter prompt and fewer, plainer tools, and asks for one call at a time.
// project is the part of the system prompt that must stay, and builtIn counts helve's own tools, which come first.
func Focus(next helve.Model, project string, builtIn int) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		r.System = role + project
		r.Tools = slices.Concat(plainer(r.Tools[:builtIn]), r.Tools[builtIn:])
		r.Messages = slices.Clone(r.Messages)
		var g guide
		for i, m := range r.Messages {
			if m.Role == helve.User {
				r.Messages[i] = g.guided(m)
			}
		}
		if len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Stop == helve.Paused {
			r.Messages = append(r.Messages, helve.Message{Role: helve.User, Blocks: []helve.Block{note(afterRamble)}})
		}
		// llama.cpp takes a request for one call only in Chat Completions, but most templates end a call with this tag.
		hints := wire.Hints{OneCall: true, StopAt: callClose, MustCall: botchedCall(r)}
		reply, err := unlessRambling(wire.WithHints(ctx, hints), next, r)
		return untilFirstCall(reply, r), err
	})
}

// botchedCall reports whether the model has just been told that a call which it wrote as text cannot be read.
func botchedCall(r helve.Request) bool {
	last := len(r.Messages) - 1
	if last < 1 || r.Messages[last].Text() != "" || !r.Messages[last-1].IsAnswer() {
		return false
	}
	return markup.FindCalls(r.Messages[last-1].Text(), r.Tools).Unreadable
}

// untilFirstCall ends a reply at the first call in its text. What follows is a result that the model has made up.
func untilFirstCall(reply helve.Message, r helve.Request) helve.Message {
	last := len(reply.Blocks) - 1
	if last < 0 || reply.Blocks[last].Type != helve.TextBlock || len(reply.Calls()) > 0 {
		return reply
	}
	written := reply.Blocks[last].Text
	if found := markup.FindCalls(written, r.Tools); found.FirstEnd > 0 {
		reply.Blocks[last].Text, reply.Stop = written[:found.FirstEnd], ""
	}
	return reply
}

func plainer(tools []helve.Tool) (plain []helve.Tool) {
	for _, t := range tools {
		if description, stays := descriptions[t.Name]; stays {
			t.Description, t.Schema = description, onlyRequired(t.Schema)
			plain = append(plain, t)
		}
	}
	return plain
}

// onlyRequired keeps the arguments in their order, because a server's grammar makes the model write them in it.
func onlyRequired(schema json.RawMessage) json.RawMessage {
	required := gjson.GetBytes(schema, "required")
	plain := []byte(`{"type":"object","properties":{`)
	for i, name := range required.Array() {
		if i > 0 {
			plain = append(plain, ',')
		}
		property := gjson.GetBytes(schema, "properties."+gjson.Escape(name.Str)+".{type}")
		plain = append(plain, name.Raw+":"+property.Raw...)
	}
	return append(plain, `},"required":`+required.Raw+"}"...)
}
