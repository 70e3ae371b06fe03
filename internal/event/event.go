// Package event is the language between a run and whatever shows it.
package event

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/helve/helve"
)

// ErrInterrupted is what the model is told of a call that the user ended.
var ErrInterrupted = errors.New("Interrupted by the user")

// A Type says which fields of an [Event] are set.
type Type string

// The types of event, each with its fields. Their JSON form is the stream-json output.
const (
	Text       Type = "text"        // Text: a piece of a reply
	Thinking   Type = "thinking"    // Text: a piece of thinking
	Retry      Type = "retry"       // Text: why; the pieces since the last reply are void
	Reply      Type = "reply"       // Text, Usage: a reply is complete
	ToolCall   Type = "tool_call"   // ID, Name, Input, and in Text the main argument
	ToolOutput Type = "tool_output" // ID, Text: a piece of a running command's output
	ToolResult Type = "tool_result" // ID, Name, Text, IsError, Diff
	Notice     Type = "notice"      // Text: something for the user to know
)

// An Event is one thing that happened.
type Event struct {
	Type    Type            `json:"type"`
	ID      string          `json:"id,omitempty"`
	Name    string          `json:"name,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
	Text    string          `json:"text,omitempty"`
	IsError bool            `json:"is_error,omitempty"`
	Diff    string          `json:"diff,omitempty"`
	Usage   helve.Usage     `json:"usage,omitzero"`
}

// A Sink receives events, possibly from several goroutines.
type Sink func(Event)

// Notify sends a notice.
func (s Sink) Notify(text string) { s(Event{Type: Notice, Text: text}) }

// A Question asks whether a call may run.
type Question struct {
	Tool, Why string
	// Detail is the whole command or the arguments. Diff stands in for it if there is one.
	Detail, Diff string
	// Always says what that answer would allow, and is empty if it is not on offer.
	Always string
}

// An Answer replies to a [Question]. The zero value is no.
type Answer struct {
	Allow, Always bool
	Reason        string
}

// An Asker waits for the user's answer, or for the context to end.
type Asker func(context.Context, Question) Answer
