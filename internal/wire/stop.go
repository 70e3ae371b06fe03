package wire

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/helve/helve"
)

// errCutShort is a stream that ended before the reply did.
var errCutShort = errors.New("the stream ended before the reply was complete")

// An Unusable reply arrived, but must be discarded.
type Unusable struct {
	reason string
	// passing says that another try may go better.
	passing bool
}

func (u *Unusable) Error() string { return u.reason }

type ending int

const (
	unknown ending = iota
	finished
	cut
	paused
	contextFull
	refused
	faulted
)

// endings holds the stop reasons of all three APIs, because gateways pass one API's on through another.
var endings = map[string]ending{
	"end_turn": finished, "stop_sequence": finished, "tool_use": finished, "stop": finished, "tool_calls": finished,
	"tool_call": finished, "function_call": finished, "completed": finished, "eos": finished, "eos_token": finished,

	"max_tokens": cut, "length": cut, "max_output_tokens": cut,

	"pause_turn": paused,

	"model_context_window_exceeded": contextFull, "model_length": contextFull, "context_length_exceeded": contextFull,

	"refusal": refused, "schema_enforcement_failed": refused, "content_filter": refused, "sensitive": refused,
	"safety": refused, "recitation": refused, "prohibited_content": refused, "guardrail_intervened": refused,

	"error": faulted, "network_error": faulted, "insufficient_system_resource": faulted, "server_error": faulted,
	"failed": faulted, "abort": faulted, "malformed_function_call": faulted,
}

// interpret turns a server's stop reason into helve's, or into an error. explanation may be empty.
func interpret(reason, explanation string) (helve.StopReason, error) {
	named := fmt.Sprintf("the stop reason was %.80q", reason)
	switch endings[strings.ToLower(reason)] {
	case finished:
		return "", nil
	case cut:
		return helve.Cut, nil
	case paused:
		return helve.Paused, nil
	case contextFull:
		return "", overflow{error: errors.New("the context filled up during the reply: " + named)}
	case refused:
		return "", &Unusable{reason: "the model refused: " + cmp.Or(explanation, named)}
	case faulted:
		return "", &Unusable{reason: "the server broke off its reply: " + named, passing: true}
	}
	return "", &Unusable{reason: "the reply may be incomplete: " + named + ", which helve does not know"}
}
