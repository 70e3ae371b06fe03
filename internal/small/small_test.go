package small

import (
	"context"
	"strings"
	"testing"

	"github.com/helve/helve"
	fake "github.com/helve/helve/internal/fakemodel"
	. "github.com/helve/helve/internal/testenv"
	"github.com/helve/helve/provider/anthropic"
)

func focused(t *testing.T, script ...fake.Reply) (*fake.Server, *helve.Agent) {
	Isolate(t)
	server := fake.New(t, script...)
	bash := helve.NewTool("bash", "", func(context.Context, struct {
		Command string `json:"command"`
	}) (string, error) {
		return "", nil
	})
	return server, &helve.Agent{Model: Focus(anthropic.New(anthropic.Config{BaseURL: server.URL}), "", 1), Tools: []helve.Tool{bash}}
}

func TestAReplyThatLoopsIsEnded(t *testing.T) {
	loop := strings.Repeat("The next call is to edit the file, to add the remaining lines.\n", 9)
	server, agent := focused(t, fake.Reply{Text: loop, Fault: "stall"}, fake.Say("```\n"+loop))
	reply, err := agent.Run(t.Context(), &helve.Memory{helve.UserMessage("go")})
	Must(t, err)
	Equal(t, reply.Text(), "```\n"+loop)
	Contains(t, server.Last().Body, afterRamble)
}

func TestACallIsDemandedAfterOneThatCouldNotBeRead(t *testing.T) {
	server, agent := focused(t, fake.Say("ok"))
	_, err := agent.Run(t.Context(), &helve.Memory{
		helve.UserMessage("go"),
		{Role: helve.Assistant, Blocks: helve.UserMessage(`{"name":"bash","arguments":{"command":"echo "a""}}`).Blocks},
		{Role: helve.User, Blocks: []helve.Block{{Type: helve.NoteBlock, Text: "That did not run."}}},
	})
	Must(t, err)
	Equal(t, server.Last().Get("tool_choice.type").Str, "any")
}

func TestAResultThatTheModelMakesUpIsDropped(t *testing.T) {
	const call = `{"name":"bash","arguments":{"command":"ls"}}`
	_, agent := focused(t, fake.Say("I will look.\n"+call+"\nIt printed a.txt."))
	reply, err := agent.Run(t.Context(), &helve.Memory{helve.UserMessage("go")})
	Must(t, err)
	Equal(t, reply.Text(), "I will look.\n"+call)
}
