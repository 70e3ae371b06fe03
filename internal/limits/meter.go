// Package limits knows when a run should stop: it has used too much, or it is going in circles.
package limits

import (
	"context"
	"fmt"
	"sync"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/catalog"
)

// Spent is what a run has used.
type Spent struct {
	helve.Usage
	// Dollars is nil unless every model that was asked has a known price.
	Dollars *float64
}

func (s Spent) String() string {
	input := s.Total() - s.Output
	line := fmt.Sprintf("%s tokens in (%d%% cached), %s out", Count(input), 100*s.CacheRead/max(input, 1), Count(s.Output))
	if s.Dollars != nil {
		line += fmt.Sprintf(", $%.4f", *s.Dollars)
	}
	return line
}

// Count spells a number of tokens briefly.
func Count(n int) string {
	switch {
	case n >= 1_000_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

// A Meter adds up what a run uses, and ends it at its budget.
type Meter struct {
	// Budget is in tokens, input and output together. 0 is no limit.
	Budget int
	Prices map[string]catalog.Price

	mu       sync.Mutex
	usage    helve.Usage
	dollars  float64
	unpriced bool
}

// Wrap meters a model of the given name.
func (m *Meter) Wrap(next helve.Model, name string) helve.Model {
	price, known := m.Prices[name]
	if listed := catalog.Find(name).Price; !known && listed != nil {
		price, known = *listed, true
	}
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		if used := m.Spent().Total(); m.Budget > 0 && used >= m.Budget {
			return helve.Message{}, fmt.Errorf("%w: %d tokens used of a budget of %d; raise --token-budget to go on", helve.ErrStop, used, m.Budget)
		}
		reply, err := next.Generate(ctx, r)
		u := reply.Usage
		m.mu.Lock()
		defer m.mu.Unlock()
		m.usage = helve.Usage{Input: m.usage.Input + u.Input, Output: m.usage.Output + u.Output,
			CacheRead: m.usage.CacheRead + u.CacheRead, CacheWrite: m.usage.CacheWrite + u.CacheWrite}
		m.dollars += price.Of(u)
		m.unpriced = m.unpriced || !known
		return reply, err
	})
}

// Spent returns the totals so far.
func (m *Meter) Spent() Spent {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unpriced || m.usage.Total() == 0 {
		return Spent{Usage: m.usage}
	}
	return Spent{m.usage, new(m.dollars)}
}

// Turns counts the requests of one turn in count, and ends the turn after limit of them. 0 is no limit.
func Turns(next helve.Model, limit int, count *int) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		if limit > 0 && *count >= limit {
			return helve.Message{}, fmt.Errorf("%w: the limit of %d model requests was reached; raise --max-turns to go on", helve.ErrStop, limit)
		}
		*count++
		return next.Generate(ctx, r)
	})
}
