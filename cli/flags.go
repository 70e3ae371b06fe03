package cli

import (
	"github.com/spf13/cobra"

	"github.com/helve/helve/internal/catalog"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/plain"
)

const examples = `  helve                                    start a conversation in this folder
  helve -p "fix the failing test"          do one task and print the answer
  git diff | helve -p "review this"        attach piped input
  helve -p "port it" --until "make test"   go on until a check passes
  helve -c                                 continue the latest session
  helve undo                               take back the last turn's file changes
  helve demo                               watch it work, with no key`

func (r *run) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "helve [PROMPT]",
		Short:   "helve is a coding agent for the terminal.",
		Example: examples,
		Version: currentVersion(),
		Args:    cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			r.began = true
			if r.print {
				return r.action(r.task)(command, args)
			}
			return r.converse(command.Context(), args)
		},
		PersistentPreRun: func(command *cobra.Command, _ []string) {
			if command.Flags().Changed("network") {
				r.values.Network = &r.network
			}
			if command.Flags().Changed("temperature") {
				r.values.Temperature = &r.temperature
			}
			if command.Flags().Changed("small-model") {
				r.values.SmallModel = &r.smallModel
			}
			r.turnsGiven = command.Flags().Changed("max-turns")
		},
		SilenceErrors: true, SilenceUsage: true,
	}

	own := root.Flags()
	own.BoolVarP(&r.print, "print", "p", false, "do one task and print only the answer")
	own.StringVar(&r.format, "output-format", "text", "with -p: `FORMAT` text, json or stream-json")
	own.BoolVarP(&r.latest, "continue", "c", false, "continue this workspace's latest session")
	own.StringVarP(&r.resume, "resume", "r", "", "continue the session whose id starts with `ID`")
	own.StringVar(&r.until, "until", "", "go on until this `COMMAND` passes")
	own.StringVar(&r.values.Effort, "effort", "", "how hard the model thinks: `LEVEL` low, medium, high, xhigh or max")
	own.Float64Var(&r.temperature, "temperature", 0, "sample with temperature `T`, from 0 to 2")
	own.IntVar(&r.values.MaxTokens, "max-tokens", 0, "limit one reply to `N` tokens (32,000 for a known model, else 8,000)")
	own.IntVar(&r.values.MaxTurns, "max-turns", 0, "limit a turn to `N` model requests (500 with -p)")
	own.IntVar(&r.values.TokenBudget, "token-budget", 0, "limit the run to `N` tokens, input and output")
	own.IntVar(&r.values.ContextWindow, "context-window", 0, "the model's context holds `N` tokens")

	shared := root.PersistentFlags()
	shared.StringVarP(&r.dir, "directory", "C", ".", "work in `DIR`")
	shared.StringVar(&r.values.Provider, "provider", "", "use the provider `NAME`, such as openai, deepseek or ollama")
	shared.StringVar(&r.values.Model, "model", "", "use the model `ID`")
	shared.StringVar(&r.values.BaseURL, "base-url", "", "send requests to `URL`")
	shared.BoolVar(&r.smallModel, "small-model", false, "help a small model (on if a local server reports one)")
	shared.StringVar(&r.values.PermissionMode, "permission-mode", "", "`MODE` read-only, ask, auto (the default) or full")
	shared.StringArrayVar(&r.values.Allow, "allow", nil, "run what matches `RULE` unasked, such as 'bash(go test *)'")
	shared.StringArrayVar(&r.values.Deny, "deny", nil, "refuse what matches `RULE`")
	shared.StringArrayVar(&r.values.AddDirs, "add-dir", nil, "let tools write in `DIR` too")
	shared.BoolVar(&r.network, "network", false, "let commands reach the network")

	var providers []string
	for _, p := range catalog.Providers {
		providers = append(providers, p.Name)
	}
	for flag, choices := range map[string][]string{"output-format": plain.Formats, "permission-mode": config.Modes, "provider": providers} {
		_ = root.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return root
}
