package builtin

import (
	"context"

	"github.com/helve/helve"
)

type jobInput struct {
	ID   int  `json:"id"`
	Stop bool `json:"stop,omitempty"`
}

// A job was approved when it started, and ending it changes no file.
func jobEffects(jobInput) helve.Effects { return helve.Effects{ReadOnly: true} }

func (k kit) job(_ context.Context, in jobInput) (helve.Result, error) {
	return k.shell.ReadJob(in.ID, in.Stop)
}
