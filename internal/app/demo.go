package app

import (
	"os"
	"time"

	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/demo"
	"github.com/helve/helve/internal/files"
)

// Demo returns the options of a run with the scripted model in a temporary folder, and a function that removes that.
func Demo(pause time.Duration) (Options, func(), error) {
	dir, err := os.MkdirTemp("", "helve-demo-")
	if err != nil {
		return Options{}, nil, err
	}
	s := config.Defaults(files.Real(dir))
	// The rule lets the demo run where there is no sandbox.
	s.Model, s.Allow = demo.Name, []string{"bash(" + demo.Command + ")"}
	return Options{Settings: s, Model: demo.Model(pause)}, func() { _ = os.RemoveAll(dir) }, nil
}
