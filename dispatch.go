package helve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// maxSideBySide bounds how many read-only calls run at once.
const maxSideBySide = 8

var (
	errCut    = errors.New("this call was cut off by the output limit and did not run. Send it again in smaller pieces")
	errNotRun = errors.New("this call did not run: the turn ended first")
)

// dispatcher finds a tool by name, already wrapped in the agent's middleware.
type dispatcher func(name string) Tool

func (a *Agent) dispatchMap() dispatcher {
	wrap := func(t Tool) Tool {
		if t.Effects == nil {
			t.Effects = func(Call) (Effects, error) { return Effects{}, nil }
		}
		for _, middleware := range slices.Backward(a.Middleware) {
			t = middleware(t)
		}
		return t
	}
	byName := make(map[string]Tool, len(a.Tools))
	for _, t := range a.Tools {
		byName[t.Name] = wrap(t)
	}
	return func(name string) Tool {
		if t, ok := byName[name]; ok {
			return t
		}
		return wrap(unknownTool(name, a.Tools))
	}
}

// unknownTool stands in for a name that no tool has, so that middleware sees that call too.
func unknownTool(name string, known []Tool) Tool {
	return Tool{
		Name:    name,
		Effects: func(Call) (Effects, error) { return Effects{ReadOnly: true}, nil },
		Run: func(context.Context, Call) (Result, error) {
			names := make([]string, len(known))
			for i, t := range known {
				names[i] = t.Name
			}
			text := fmt.Sprintf("Unknown tool: %s\nThe tools are: %s", name, strings.Join(names, ", "))
			return Result{Text: text, IsError: true}, nil
		},
	}
}

// answer gives each call of the reply its result, and stores each as it finishes.
func (d dispatcher) answer(ctx context.Context, reply Message, s Session) error {
	var (
		mu      sync.Mutex // guards s and failure
		failure error
		running sync.WaitGroup
		slots   = make(chan struct{}, maxSideBySide)
	)
	calls := reply.Calls()
	for i, call := range calls {
		tool := d(call.Name)
		alone := !readOnly(tool, call)
		if alone {
			running.Wait()
		}
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			mu.Lock()
			ended := failure != nil || ctx.Err() != nil
			mu.Unlock()

			result, err := Result{}, errNotRun
			if i == len(calls)-1 && reply.endsInCutCall() {
				err = errCut
			} else if !ended {
				result, err = runSafely(ctx, tool, call)
			}

			mu.Lock()
			defer mu.Unlock()
			failure = cmp.Or(failure, s.Append(context.WithoutCancel(ctx), result.WithError(err).message(call.ID)))
			if errors.Is(err, ErrStop) {
				failure = cmp.Or(failure, err)
			}
		})
		if alone {
			running.Wait()
		}
	}
	running.Wait()
	return failure
}

func readOnly(t Tool, call Call) bool {
	defer func() { _ = recover() }() // the call then runs alone, where a panic is reported
	effects, err := t.Effects(call)
	return err == nil && effects.ReadOnly
}

func runSafely(ctx context.Context, t Tool, call Call) (result Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("tool %s panicked: %v", t.Name, cause)
		}
	}()
	return t.Run(ctx, call)
}
