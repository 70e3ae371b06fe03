// Package compact keeps requests within the model's context. It shortens them
// in rare, large steps, because each one costs the prompt cache.
package compact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

const (
	maxOverflows = 4
	// maxReserve is the most that is kept free for the reply.
	maxReserve = 32_000
	// leastWindow keeps one odd refusal of a short request from leaving no room for replies.
	leastWindow = 4096
)

// A Compactor is a [helve.Model] that wraps another for one session.
type Compactor struct {
	Next   helve.Model
	Save   func(View) error
	Notify func(string)
	// Window is the context's size in tokens, or 0 while that is unknown. Used is how much of it is taken.
	Window, Used atomic.Int64

	view  View
	shown []helve.Message // view, applied
	// guessed and reported are the sizes of the last request. warned is about truncation.
	guessed, reported int
	warned            bool
}

// Restore sets the view, for a session that is resumed or new.
func (c *Compactor) Restore(v View) { c.view, c.shown, c.reported = v, nil, 0 }

func (c *Compactor) messages(all []helve.Message) []helve.Message {
	if c.view.At == 0 {
		return all
	}
	if c.shown == nil {
		c.shown = c.view.apply(all)
	}
	return slices.Concat(c.shown, all[c.view.At:])
}

// measure returns the request's estimated size, and by how much the server's last count says that it is larger.
func (c *Compactor) measure(r helve.Request) (guess int, scale float64) {
	guess = overhead(r) + estimate(c.messages(r.Messages)...)
	for i := len(r.Messages) - 1; i >= c.view.At; i-- {
		if reported := r.Messages[i].Usage.Total(); reported > 0 {
			return guess, max(1, float64(reported+estimate(r.Messages[i+1:]...))/float64(guess))
		}
	}
	return guess, 1
}

// Generate shortens the request if it must, and learns the window from an overflow.
func (c *Compactor) Generate(ctx context.Context, r helve.Request) (helve.Message, error) {
	guess, scale := c.measure(r)
	for overflows := 1; ; overflows++ {
		sent := r
		if window := int(c.Window.Load()); window > 0 {
			// From here on sizes are estimates, so the window is scaled to match.
			room := int(float64(window) / scale)
			if guess > limit(room) {
				if err := c.shrink(ctx, r, room); err != nil {
					return helve.Message{}, err
				}
				guess, _ = c.measure(r)
			}
			sent.MaxTokens = max(window-int(float64(guess)*scale), min(window/8, 1024))
		}
		c.Used.Store(int64(float64(guess) * scale))
		sent.Messages = c.messages(r.Messages)
		reply, err := c.Next.Generate(ctx, sent)
		named, overflowed := wire.Overflow(err)
		if !overflowed {
			c.observe(guess, reply.Usage)
			return reply, err
		}
		if overflows == maxOverflows {
			return reply, fmt.Errorf("%w\n%w", err, c.tooLarge(r))
		}
		// A reply that ran into the end of the context shows its size, and its pieces are void.
		if reported := reply.Usage.Total(); named == 0 && reported > guess/2 {
			named = reported
		}
		if _, refused := errors.AsType[*wire.Error](err); !refused && r.OnRetry != nil {
			r.OnRetry(err.Error())
		}
		switch window := int(c.Window.Load()); {
		case named > 0 && (window == 0 || named < window):
			c.Window.Store(int64(named))
		case window == 0:
			c.Window.Store(int64(max(float64(guess)*scale, leastWindow)))
		default:
			scale = max(scale*1.25, float64(window)/float64(guess))
		}
	}
}

func limit(window int) int { return window - min(window/5, maxReserve) }

// observe compares the server's count with the estimate.
func (c *Compactor) observe(guess int, usage helve.Usage) {
	reported := usage.Total() - usage.Output
	if reported == 0 {
		return
	}
	c.Used.Store(int64(max(usage.Total(), guess)))
	stalled := c.reported > 0 && guess > c.guessed+1500 && reported <= c.reported
	// Windows are mostly powers of two, and a truncated prompt fills one to the brim.
	brimful := reported > 2000 && guess > reported*3/2 && bits.Len(uint(reported-4)) != bits.Len(uint(reported+4))
	if !c.warned && (stalled || brimful || guess > 3000 && reported < guess/3) {
		c.warned = true
		c.Notify(fmt.Sprintf("the server counted %d tokens of about %d, so it may be truncating the prompt; raise its context size, and pass that as --context-window", reported, guess))
	}
	c.guessed, c.reported = guess, reported
}

// shrink takes the mildest step that frees half of the window.
func (c *Compactor) shrink(ctx context.Context, r helve.Request, window int) error {
	all := r.Messages
	size := func(v View) int { return overhead(r) + estimate(v.apply(all)...) }
	start := c.view.start()
	tail := tailStart(all, start, window/5)
	// The last round cannot be split. This is its size with no results, and nothing before it.
	least := size(View{At: len(all), Lead: " ", Kept: len(all) - tail})
	// The estimate is generous, so only what is far over it is hopeless. The server judges the rest.
	if hopeless := window * 3 / 2; overhead(r) > hopeless || least > hopeless && all[tail].Role == helve.User {
		return c.tooLarge(r)
	}
	if least > limit(window) && all[tail].Role == helve.Assistant {
		tail = len(all) // the last reply is too large by itself, so it is summarised too
	}

	v, step := View{At: len(all), Lead: c.view.Lead, Kept: len(all) - start, Whole: len(all) - tail}, "removed old tool output"
	target := overhead(r) + max(window-overhead(r), 0)/2
	// A summary helps only if words fill the context, and not the latest results.
	words := size(View{At: v.At, Lead: v.Lead, Kept: v.Kept})
	worthwhile := tail > start+1 && size(v) > target && words > (overhead(r)+target)/2
	if necessary := tail > start && words > limit(window); worthwhile || necessary {
		lead, err := c.summarise(ctx, r, tail, window)
		if err != nil && !errors.Is(err, errCutSummary) {
			return err
		}
		v.Lead, v.Kept, step = lead, len(all)-tail, "summarised earlier work"
		if err != nil {
			step = "the model's summary was cut off, so only your requests and the two ends of the record are kept"
		}
	}
	if size(v) > limit(window) {
		for v.Clip = 1 << 16; v.Clip > 256 && size(v) > max(target, window*2/3); {
			v.Clip = v.Clip * 3 / 4
		}
	}
	if before, _ := c.measure(r); size(v) >= before {
		return nil
	}
	c.Notify("the context is nearly full: " + step)
	c.Restore(v)
	return c.Save(v)
}

// Compact summarises the whole session now.
func (c *Compactor) Compact(ctx context.Context, r helve.Request) error {
	lead, err := c.summarise(ctx, r, len(r.Messages), cmp.Or(int(c.Window.Load()), 128_000))
	if err != nil {
		return err
	}
	c.Restore(View{At: len(r.Messages), Lead: lead})
	guess, _ := c.measure(r)
	c.Used.Store(int64(guess))
	return c.Save(c.view)
}

func (c *Compactor) tooLarge(r helve.Request) error {
	last := tailStart(r.Messages, c.view.start(), 0)
	return fmt.Errorf("the request cannot fit a context of %d tokens: the latest message takes about %d, the instructions %d and the tools %d. "+
		"Shorten the largest, or use a model with a larger context", c.Window.Load(), estimate(r.Messages[last:]...),
		overhead(helve.Request{System: r.System}), overhead(helve.Request{Tools: r.Tools}))
}
