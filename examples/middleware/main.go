// A middleware that lets an agent look but not touch: go run ./examples/middleware "what does this project do?"
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/provider/anthropic"
	"github.com/helve/helve/tools"
)

// lookOnly judges a call by what it declares, so it also holds for tools added later.
func lookOnly(t helve.Tool) helve.Tool {
	run := t.Run
	t.Run = func(ctx context.Context, call helve.Call) (helve.Result, error) {
		if effects, err := t.Effects(call); err == nil && !effects.ReadOnly {
			log.Printf("refused %q", call.Name)
			return helve.Result{}, errors.New("you may only read")
		}
		return run(ctx, call)
	}
	return t
}

func main() {
	builtIn, stop, err := tools.Open(".")
	if err != nil {
		log.Fatal(err)
	}
	agent := helve.Agent{
		Model:      anthropic.New(anthropic.Config{APIKey: os.Getenv("ANTHROPIC_API_KEY"), BaseURL: os.Getenv("ANTHROPIC_BASE_URL")}),
		Tools:      builtIn,
		Middleware: []func(helve.Tool) helve.Tool{lookOnly},
	}
	answer, err := agent.Run(context.Background(), &helve.Memory{helve.UserMessage(strings.Join(os.Args[1:], " "))})
	stop()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Text())
}
