package limits

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/helve/helve"
)

const (
	// longestCycle is in rounds, a round being one reply's calls and their results.
	longestCycle = 5
	// A cycle is nudged at its nudgeAt-th pass, and ended at its stopAt-th.
	nudgeAt, stopAt = 4, 6
)

const nudge = "You have made the same calls with the same results several times. Repeating them will end this turn. Try something else, or say what blocks you."

// Circles wraps the session of one turn. It nudges a model that repeats the same
// calls with the same results, and ends the turn if that does not help.
func Circles(s helve.Session, notify func(string)) helve.Session {
	return &circles{Session: s, notify: notify, seed: maphash.MakeSeed()}
}

type circles struct {
	helve.Session
	notify func(string)
	seed   maphash.Seed

	calls  map[string]helve.Block
	round  uint64
	rounds []uint64
	nudged bool
}

func (c *circles) Append(ctx context.Context, m helve.Message) error {
	for _, b := range m.Blocks {
		switch {
		case b.Type == helve.CallBlock:
			if c.calls == nil {
				c.calls = map[string]helve.Block{}
			}
			c.calls[b.ID] = b
		case b.Type == helve.ResultBlock || b.Type == helve.ImageBlock:
			// A sum, because results that ran side by side arrive in any order.
			c.round += maphash.Comparable(c.seed, [3]string{c.calls[b.ID].Name, c.calls[b.ID].Text, cmp.Or(b.Text, b.Data)})
		case b.Type == helve.TextBlock && m.Role == helve.User:
			c.rounds = nil // the user has spoken, and may want just this
		}
	}
	return c.Session.Append(ctx, m)
}

func (c *circles) Messages(ctx context.Context) ([]helve.Message, error) {
	if c.calls == nil {
		return c.Session.Messages(ctx)
	}
	c.rounds, c.round, c.calls = append(c.rounds, c.round), 0, nil
	switch {
	case c.nudged && c.repeats(stopAt):
		return nil, fmt.Errorf("%w: the model kept making the same calls with the same results", helve.ErrStop)
	case !c.repeats(nudgeAt):
		c.nudged = false
	case !c.nudged:
		c.nudged = true
		c.notify("the model is repeating itself, and was told so")
		if err := c.Session.Append(ctx, Note(nudge)); err != nil {
			return nil, err
		}
	}
	return c.Session.Messages(ctx)
}

// repeats reports whether the rounds end in one cycle, so many times over.
func (c *circles) repeats(times int) bool {
	for length := 1; length <= longestCycle && length*times <= len(c.rounds); length++ {
		last := c.rounds[len(c.rounds)-length*times:]
		if slices.Equal(last[length:], last[:len(last)-length]) {
			return true
		}
	}
	return false
}
