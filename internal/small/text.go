package small

import (
	"context"
	"fmt"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/wire"
)

const (
	callOpen, callClose = "<tool_call>", "</tool_call>"
	howToCall           = "To call a tool, reply in exactly this form:\n" +
		callOpen + "\n" + `{"name": "TOOL", "arguments": {"ARGUMENT": "VALUE"}}` + "\n" + callClose + "\n"
)

// AsText wraps a model whose chat template cannot show it its own calls. Calls and results travel as text instead.
// If the template cannot show the tools either, describe says to put them in the system prompt.
func AsText(next helve.Model, describe bool) helve.Model {
	return helve.ModelFunc(func(ctx context.Context, r helve.Request) (helve.Message, error) {
		if len(r.Tools) == 0 {
			return next.Generate(ctx, r)
		}
		if describe {
			r.System, r.Tools = r.System+described(r.Tools), nil
		}
		written := make([]helve.Message, len(r.Messages))
		for i, m := range r.Messages {
			written[i] = asText(m)
		}
		r.Messages = written
		// Left to go on, the model would make up the result too.
		return next.Generate(wire.WithHints(ctx, wire.Hints{StopAt: callClose}), r)
	})
}

func described(tools []helve.Tool) string {
	var text strings.Builder
	text.WriteString("\nThese are your tools:\n")
	for _, t := range tools {
		fmt.Fprintf(&text, "{\"name\": %s, \"description\": %s, \"parameters\": %s}\n",
			wire.Marshal(t.Name), wire.Marshal(t.Description), wire.Schema(t))
	}
	return text.String() + howToCall
}

func asText(m helve.Message) helve.Message {
	blocks := make([]helve.Block, len(m.Blocks))
	for i, b := range m.Blocks {
		switch b.Type {
		case helve.CallBlock:
			arguments := b.Text
			if wire.NoArguments(arguments) {
				arguments = "{}"
			}
			call := fmt.Sprintf("%s\n{\"name\": %s, \"arguments\": %s}\n%s", callOpen, wire.Marshal(b.Name), arguments, callClose)
			b = helve.Block{Type: helve.TextBlock, Text: call}
		case helve.ResultBlock:
			b = helve.Block{Type: helve.TextBlock, Text: "<tool_response>\n" + b.Text + "\n</tool_response>"}
		case helve.ImageBlock:
			b.ID = ""
		}
		blocks[i] = b
	}
	m.Blocks = blocks
	return m
}
