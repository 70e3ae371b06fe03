// helve with one more tool: go run ./examples/customtool tool word_count '{"text": "a b c"}'
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/helve/helve"
	"github.com/helve/helve/cli"
)

type input struct {
	Text string `json:"text" jsonschema:"The text to count"`
}

func count(_ context.Context, in input) (string, error) {
	return fmt.Sprint(len(strings.Fields(in.Text)), " words"), nil
}

func main() {
	tool := helve.NewTool("word_count", "Count the words in a text.", count)
	// A tool that does not say what it touches needs approval for each call.
	tool = helve.Declare(tool, func(input) helve.Effects { return helve.Effects{ReadOnly: true} })
	os.Exit(cli.Main(tool))
}
