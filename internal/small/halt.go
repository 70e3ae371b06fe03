package small

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/helve/helve"
)

var errHalted = errors.New("this call did not run, because an earlier call of the same reply failed. " +
	"Deal with that failure first, with one call")

// A Halt stops a reply's changes at its first failure. The model wrote the later calls believing that it had worked.
type Halt struct{ failed atomic.Bool }

// Model wraps the model, to learn where each reply begins.
func (h *Halt) Model(next helve.Model) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		h.failed.Store(false)
		return next.Generate(ctx, r)
	})
}

// Tool is the middleware.
func (h *Halt) Tool(t helve.Tool) helve.Tool {
	run := t.Run
	t.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		if h.failed.Load() {
			if effects, err := t.Effects(call); err == nil && !effects.ReadOnly {
				return helve.Result{}, errHalted
			}
		}
		result, err := run(ctx, call)
		if err != nil || result.IsError {
			h.failed.Store(true)
		}
		return result, err
	}
	return t
}
