package helve

import (
	"context"
	"slices"
)

// A Session remembers a conversation. [Agent.Run] never calls it from two goroutines at once.
type Session interface {
	Messages(context.Context) ([]Message, error)
	Append(context.Context, Message) error
}

// Memory is a [Session] that lasts as long as the program.
type Memory []Message

// Messages returns the conversation so far.
func (m *Memory) Messages(context.Context) ([]Message, error) { return slices.Clip(*m), nil }

// Append adds a message to the end.
func (m *Memory) Append(_ context.Context, message Message) error {
	*m = append(*m, message)
	return nil
}
