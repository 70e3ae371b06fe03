package helve

import "context"

// A Model writes the next reply of a conversation. A refusal is an error.
type Model interface {
	Generate(context.Context, Request) (Message, error)
}

// ModelFunc makes a function a [Model], which is all that a wrapper needs.
type ModelFunc func(context.Context, Request) (Message, error)

// Generate calls f.
func (f ModelFunc) Generate(ctx context.Context, r Request) (Message, error) { return f(ctx, r) }

// A Request is everything that a model sees.
type Request struct {
	System string
	Tools  []Tool
	// Messages is the session as stored, with one message for each result. It
	// must not be modified. Providers reshape it to what their API accepts.
	Messages []Message
	// MaxTokens, if set, lowers the provider's own limit on the reply.
	MaxTokens int
	// OnDelta, if set, receives pieces of text and thinking as they arrive.
	OnDelta func(Block)
	// OnRetry, if set, is told why the request is sent again. Earlier deltas are then void.
	OnRetry func(reason string)
}
