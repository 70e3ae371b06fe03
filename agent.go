package helve

import (
	"context"
	"errors"
	"fmt"
)

// maxCuts is how often in a row a model is told that its call was cut off.
const maxCuts = 3

// An Agent is a model and the tools that it may call.
type Agent struct {
	Model  Model
	System string
	// Tools is a slice because a stable order keeps the prompt cache warm.
	Tools []Tool
	// Middleware wraps every tool, the first entry outermost.
	Middleware []func(Tool) Tool
}

// Run works on the session until it ends in a reply with no calls, and returns
// that reply. Whatever adds a message to the session keeps the run going.
//
// A reply is stored before its calls run, and every call gets exactly one
// result, also after a cancellation or a panic. Calls take effect in order,
// though adjacent read-only calls run side by side. A call that was cut off
// never runs.
func (a *Agent) Run(ctx context.Context, s Session) (Message, error) {
	dispatch := a.dispatchMap()
	for cuts := 0; ; {
		history, err := s.Messages(ctx)
		if err != nil {
			return Message{}, err
		}
		if len(history) == 0 {
			return Message{}, errors.New("the session is empty: append a user message first")
		}
		if last := history[len(history)-1]; last.IsAnswer() {
			return last, nil
		}
		if err := ctx.Err(); err != nil {
			return Message{}, err
		}

		reply, err := a.Model.Generate(ctx, Request{System: a.System, Tools: a.Tools, Messages: history})
		if err != nil {
			return Message{}, err
		}
		reply.Role = Assistant
		if err := s.Append(context.WithoutCancel(ctx), reply); err != nil {
			return Message{}, err
		}

		if err := dispatch.answer(ctx, reply, s); err != nil {
			return Message{}, err
		}
		if !reply.endsInCutCall() {
			cuts = 0
		} else if cuts++; cuts > maxCuts {
			return Message{}, fmt.Errorf("%w: %d calls in a row were cut off; raise the limit on output tokens", ErrStop, cuts)
		}
	}
}
