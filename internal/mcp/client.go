// Package mcp uses other programs' tools, and offers helve's own, over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/arguments"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/event"
	"github.com/helve/helve/internal/sandbox"
)

// maxTools ends a list that would go on for ever.
const maxTools = 1000

// Options say which servers to use, and how.
type Options struct {
	Servers map[string]config.Server
	// Box starts the programs, so that they end with helve. Env is its environment, which holds no model key.
	Box                       *sandbox.Sandbox
	Env                       []string
	StartTimeout, CallTimeout time.Duration
	Notify                    func(string)
}

// Clients are the servers of one run.
type Clients struct {
	// Tools are fixed for the run and in a fixed order, since a change would cost the cache and the thinking.
	Tools   []helve.Tool
	servers []*server
}

type server struct {
	Options
	name    string
	session *sdk.ClientSession
	tools   []*sdk.Tool
	stderr  tail
	// stop ends the program, if there is one.
	stop func()
}

// Connect starts the servers side by side. One that fails costs only its own tools.
func Connect(ctx context.Context, o Options) *Clients {
	names := slices.Sorted(maps.Keys(o.Servers))
	servers := make([]*server, len(names))
	var starting sync.WaitGroup
	for i, name := range names {
		starting.Go(func() {
			s := &server{Options: o, name: name, stop: func() {}}
			if err := s.connect(ctx); err != nil {
				s.stop()
				o.Notify(fmt.Sprintf("MCP server %s is left out: %v%s", name, err, s.stderr.String()))
			} else {
				servers[i] = s
			}
		})
	}
	starting.Wait()
	c := &Clients{servers: slices.DeleteFunc(servers, func(s *server) bool { return s == nil })}
	for _, s := range c.servers {
		slices.SortFunc(s.tools, func(a, b *sdk.Tool) int { return strings.Compare(a.Name, b.Name) })
		for _, t := range s.tools {
			if schema, err := mendSchema(t.InputSchema); err != nil {
				o.Notify(fmt.Sprintf("skipped the tool %s of MCP server %s: %v", t.Name, s.name, err))
			} else {
				c.Tools = append(c.Tools, helve.Tool{Name: toolName(s.name, t.Name), Description: t.Description, Schema: schema, Run: s.caller(t.Name)})
			}
		}
	}
	return c
}

// within gives up on do at the deadline, even where the SDK would not, as on a server that has stopped reading.
func within[T any](ctx context.Context, limit time.Duration, setting string, do func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		value, err := do(inner)
		done <- outcome{value, err}
	}()
	var o outcome
	select {
	case o = <-done:
	case <-ctx.Done():
		o.err = event.ErrInterrupted
	case <-time.After(limit):
		o.err = fmt.Errorf("Timeout (%gs); %s sets that", limit.Seconds(), setting)
	}
	return o.value, o.err
}

func (s *server) connect(ctx context.Context) error {
	transport, err := s.transport(s.Servers[s.name])
	if err != nil {
		return err
	}
	s.session, err = within(ctx, s.StartTimeout, "mcp_start_timeout", func(ctx context.Context) (*sdk.ClientSession, error) {
		client := sdk.NewClient(&sdk.Implementation{Name: "helve", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
		session, err := client.Connect(ctx, transport, nil)
		if err != nil {
			return nil, err
		}
		for t, err := range session.Tools(ctx, nil) {
			if err != nil || len(s.tools) == maxTools {
				return nil, cmp.Or(err, fmt.Errorf("it lists more than %d tools", maxTools))
			}
			s.tools = append(s.tools, t)
		}
		return session, nil
	})
	return err
}

func (s *server) caller(name string) func(context.Context, helve.Call) (helve.Result, error) {
	return func(ctx context.Context, call helve.Call) (helve.Result, error) {
		given, err := arguments.Object(call.Input)
		if err != nil {
			return helve.Result{}, err
		}
		result, err := within(ctx, s.CallTimeout, "mcp_call_timeout", func(ctx context.Context) (*sdk.CallToolResult, error) {
			return s.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: given})
		})
		if err != nil {
			if said := s.stderr.String(); said != "" && ctx.Err() == nil {
				s.Notify(fmt.Sprintf("MCP server %s failed a call%s", s.name, said))
			}
			return helve.Result{}, fmt.Errorf("%w (MCP server %s)", err, s.name)
		}
		return resultOf(result), nil
	}
}

// Close gives each server a moment to end by itself. Closing the sandbox ends the rest.
func (c *Clients) Close() {
	if c == nil || len(c.servers) == 0 {
		return
	}
	_, _ = within(context.Background(), 500*time.Millisecond, "", func(context.Context) (any, error) {
		var closing sync.WaitGroup
		for _, s := range c.servers {
			closing.Go(func() {
				_ = s.session.Close()
				s.stderr.wait(500 * time.Millisecond)
			})
		}
		closing.Wait()
		return nil, nil
	})
}
