// Package small keeps a small model on course. Such a model fills in every optional argument, copies examples,
// guesses paths, and writes many calls before it has seen one result. So it is shown less, and asked for less at once.
package small

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// MaxParameters is the size from which a model needs none of this.
const MaxParameters = 10e9

const role = `You are a coding agent. You work on the user's project by calling tools.
Text alone changes nothing: to create, change, delete or run anything, call a tool.
Make one call, then wait for its result. Paths are relative to the project.
When the task is done, or to answer a question, reply briefly in the user's language.
`

// descriptions holds the built-in tools that stay on offer. The others still run if the model calls them.
var descriptions = map[string]string{
	"bash":       "Run a shell command in the project and return its output.",
	"read_file":  "Return the content of a file.",
	"write_file": "Create a file, or replace all of its content.",
	"edit_file":  "Replace old_text with new_text in a file.",
	"grep":       "Find the lines in the project's files that match a pattern.",
}

// Focus wraps a model. It gives it a shorter prompt and fewer, plainer tools, and asks for one call at a time.
// project is the part of the system prompt that must stay, and builtIn counts helve's own tools, which come first.
func Focus(next helve.Model, project string, builtIn int) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		r.System = role + project
		r.Tools = slices.Concat(plainer(r.Tools[:builtIn]), r.Tools[builtIn:])
		return next.Generate(wire.WithHints(ctx, wire.Hints{OneCall: true}), r)
	})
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
