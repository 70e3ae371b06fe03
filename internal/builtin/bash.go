package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/script"
	"github.com/helve/helve/internal/shell"
)

const maxTimeout = 24 * time.Hour

type bashInput struct {
	Command    string  `json:"command"`
	Timeout    float64 `json:"timeout,omitempty" jsonschema:"Seconds, default 120"`
	Background bool    `json:"background,omitempty" jsonschema:"Start it as a job and return at once"`
	Access     string  `json:"access,omitempty" jsonschema:"Ask the user for more than the sandbox gives: network or full"`
}

func bashEffects(in bashInput) helve.Effects {
	return helve.Effects{Command: in.Command, Access: in.Access, ReadOnly: in.Command == ""}
}

func (k kit) bash(ctx context.Context, in bashInput) (helve.Result, error) {
	if strings.TrimSpace(in.Command) == "" {
		return helve.Result{}, errors.New("the command is empty; put a line of bash in it")
	}
	if in.Timeout < 0 {
		return helve.Result{}, errors.New("timeout must be a positive number of seconds")
	}
	if err := script.Parse(in.Command, k.workspace.Dir).Check(); err != nil {
		return helve.Result{}, err
	}
	if in.Background {
		id, err := k.shell.StartJob(ctx, in.Command)
		if err != nil {
			return helve.Result{}, err
		}
		return helve.Result{Text: fmt.Sprintf("Started job %d", id)}, nil
	}
	timeout := time.Duration(min(in.Timeout, maxTimeout.Seconds()) * float64(time.Second))
	return k.shell.Run(ctx, shell.Bash(in.Command), cmp.Or(timeout, shell.DefaultTimeout))
}
