// Command helve is a coding agent for the terminal.
package main

import (
	"os"

	"github.com/helve/helve/cli"
)

func main() { os.Exit(cli.Main()) }
