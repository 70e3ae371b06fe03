package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/history"
	. "github.com/helve/helve/internal/testenv"
)

func TestAStructuredResultIsNotSaidTwice(t *testing.T) {
	result := resultOf(&sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: `{"b": 1, "a": 2}`}}, StructuredContent: json.RawMessage(`{"a":2,"b":1}`)})
	Equal(t, result.Text, `{"b": 1, "a": 2}`)
}

func TestOverHTTP(t *testing.T) {
	Isolate(t)
	peer := sdk.NewServer(&sdk.Implementation{Name: "peer"}, nil)
	add := func(name, schema string, handler sdk.ToolHandler) {
		peer.AddTool(&sdk.Tool{Name: name, InputSchema: json.RawMessage(schema)}, handler)
	}
	add("a.b", `{"type":"object","anyOf":[{"properties":{"x":{"type":"string"}},"required":["x"]}]}`, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return &sdk.CallToolResult{StructuredContent: map[string]any{"token": r.Extra.Header.Get("X-Token")}}, nil
	})
	add("odd", `{"type":"object","properties":{"a b":{}}}`, nil)
	add("slow", `{"type":"object"}`, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		<-t.Context().Done()
		return nil, t.Context().Err()
	})
	server := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return peer }, nil))
	t.Cleanup(server.Close)

	notices := make(chan string, 10)
	c := Connect(t.Context(), Options{Env: []string{"TOKEN=t1"}, StartTimeout: time.Minute, Notify: func(n string) { notices <- n },
		Servers: map[string]config.Server{
			"web":   {URL: server.URL, Headers: map[string]string{"X-Token": "${TOKEN}-${OTHER:-t2}"}},
			"unset": {URL: server.URL + "/${ANTHROPIC_API_KEY}"},
		}})
	defer c.Close()
	Contains(t, <-notices+<-notices, "server unset is left out: ANTHROPIC_API_KEY", "skipped the tool odd")
	Equal(t, len(c.Tools), 2)
	Equal(t, history.LegalName(c.Tools[0].Name), c.Tools[0].Name)
	Equal(t, string(c.Tools[0].Schema), `{"properties":{"x":{"type":"string"}},"type":"object"}`)
	for i, want := range []string{`{"token":"t1-t2"}`, "Error: Timeout (0.05s)"} {
		c.servers[0].CallTimeout = []time.Duration{time.Minute, 50 * time.Millisecond}[i]
		result, err := c.Tools[i].Run(t.Context(), helve.Call{})
		Contains(t, result.WithError(err).Text, want)
	}
}
