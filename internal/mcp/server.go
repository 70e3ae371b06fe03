package mcp

import (
	"context"
	"encoding/base64"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

// Serve offers the tools on stdio until the client leaves. Each call goes through call, one at a time.
func Serve(ctx context.Context, version string, tools []helve.Tool, call func(ctx context.Context, name, input string) helve.Result) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "helve", Version: version}, nil)
	var turn sync.Mutex
	for _, t := range tools {
		server.AddTool(&sdk.Tool{Name: t.Name, Description: t.Description, InputSchema: wire.Schema(t)},
			func(callCtx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				callCtx, cancel := context.WithCancel(callCtx)
				defer cancel()
				defer context.AfterFunc(ctx, cancel)()
				turn.Lock()
				defer turn.Unlock()
				result := call(callCtx, t.Name, string(request.Params.Arguments))
				answer := &sdk.CallToolResult{IsError: result.IsError, Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}}
				for _, image := range result.Images {
					data, _ := base64.StdEncoding.DecodeString(image.Data)
					answer.Content = append(answer.Content, &sdk.ImageContent{MIMEType: image.Name, Data: data})
				}
				return answer, nil
			})
	}
	return server.Run(ctx, &sdk.StdioTransport{})
}
