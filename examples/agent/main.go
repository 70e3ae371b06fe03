// A whole coding agent: go run ./examples/agent "add a test for parse.go"
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/provider/anthropic"
	"github.com/helve/helve/tools"
)

func main() {
	builtIn, stop, err := tools.Open(".")
	if err != nil {
		log.Fatal(err)
	}
	agent := helve.Agent{
		Model:  anthropic.New(anthropic.Config{APIKey: os.Getenv("ANTHROPIC_API_KEY"), BaseURL: os.Getenv("ANTHROPIC_BASE_URL")}),
		System: "You are a coding agent. Use the tools to do the task, and check your work.",
		Tools:  builtIn,
	}
	session := helve.Memory{helve.UserMessage(strings.Join(os.Args[1:], " "))}
	answer, err := agent.Run(context.Background(), &session)
	stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Text())
}
