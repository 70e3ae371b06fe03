package helve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helve/helve/internal/arguments"
)

// ErrStop ends the run when a tool or middleware returns an error that wraps it.
// Any other error goes to the model, and the run goes on.
var ErrStop = errors.New("stopped")

// A Tool is something that a model can call. Middleware copies it and replaces Run.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Effects says what a call would touch, or why its arguments are wrong.
	// It may be nil, but never is in a tool that middleware receives.
	Effects func(Call) (Effects, error)
	Run     func(context.Context, Call) (Result, error)
}

// A Call is one use of a tool.
type Call struct {
	ID    string
	Name  string
	Input json.RawMessage
}

// Effects is what a call touches. Permissions, undo and the screen read this,
// never the tool's name. The zero value means that the call could do anything.
type Effects struct {
	// ReadOnly promises that the call changes nothing.
	ReadOnly bool
	// Paths lists the files that the call reads or, unless ReadOnly, all that it writes.
	Paths []string
	// Command is the shell command that the call runs in helve's sandbox.
	// Only helve's own tools can reach the sandbox, so other tools leave it empty.
	Command string
	// Access is what Command asks for beyond the sandbox: "network" or "full".
	Access string
	// Diff, if set, previews the change as a unified diff.
	Diff func() string
}

// A Result is a tool's answer.
type Result struct {
	Text    string
	Images  []Block
	IsError bool
	// Diff is a unified diff for the screen. The model does not see it.
	Diff string
}

// WithError returns the result as the model sees it when the tool also returned err, which may be nil.
func (r Result) WithError(err error) Result {
	if err != nil {
		r.Text, r.IsError = strings.TrimSuffix("Error: "+err.Error()+"\n"+r.Text, "\n"), true
	}
	return r
}

func (r Result) message(callID string) Message {
	blocks := []Block{{Type: ResultBlock, ID: callID, Text: cmp.Or(r.Text, "(no output)"), IsError: r.IsError}}
	for _, image := range r.Images {
		image.ID = callID
		blocks = append(blocks, image)
	}
	return Message{Role: User, Blocks: blocks}
}

// NewTool makes a tool of a function. The schema comes from the struct In: a
// field is required unless tagged omitempty, and its jsonschema tag describes
// it. Wrong arguments become an error result without reaching run. NewTool
// panics if In has no such schema.
func NewTool[In any, Out string | Result](name, description string, run func(context.Context, In) (Out, error)) Tool {
	schema := schemaOf[In]()
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return Tool{Name: name, Description: description, Schema: encoded, Run: func(ctx context.Context, call Call) (Result, error) {
		var in In
		if err := arguments.Decode(schema, call.Input, &in); err != nil {
			return Result{}, err
		}
		out, err := run(ctx, in)
		if text, ok := any(out).(string); ok {
			return Result{Text: text}, err
		}
		return any(out).(Result), err
	}}
}

// Declare returns t with a function that says what each call touches. In is the type given to [NewTool].
func Declare[In any](t Tool, effects func(In) Effects) Tool {
	schema := schemaOf[In]()
	t.Effects = func(call Call) (Effects, error) {
		var in In
		if err := arguments.Decode(schema, call.Input, &in); err != nil {
			return Effects{}, err
		}
		return effects(in), nil
	}
	return t
}

func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](nil)
	if err != nil || schema.Type != "object" {
		panic(fmt.Sprintf("helve: a tool's input must be a struct of JSON types, not %T: %v", *new(In), err))
	}
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties = nil // it would only lengthen every request
	}
	return schema
}
