// Package builtin holds helve's own tools: one file for each, and one table that lists them.
package builtin

import (
	"github.com/helve/helve"
	"github.com/helve/helve/internal/shell"
	"github.com/helve/helve/internal/workspace"
)

// kit is what the tools work with.
type kit struct {
	workspace *workspace.Workspace
	shell     *shell.Shell
}

// Tools is the table. To add a tool, write its function and give it an entry here.
func Tools(w *workspace.Workspace, sh *shell.Shell) []helve.Tool {
	k := kit{w, sh}
	return []helve.Tool{
		helve.Declare(helve.NewTool("bash", "Run a command in a fresh bash in the workspace, with no stdin.", k.bash), bashEffects),
		helve.Declare(helve.NewTool("read_file", "Read a text file, an image or a folder.", k.read), readEffects),
		takingJSON(helve.Declare(helve.NewTool("write_file", "Create or overwrite a file, with its parent folders.", k.write), k.writeEffects)),
		helve.Declare(helve.NewTool("edit_file", "Replace the first exact occurrence of old_text in a file.", k.edit), k.editEffects),
		helve.Declare(helve.NewTool("glob", "List the files that match a pattern; ** crosses folders. Honours .gitignore.", k.glob), globEffects),
		helve.Declare(helve.NewTool("grep", "Search files for an RE2 expression. Honours .gitignore.", k.grep), grepEffects),
		helve.Declare(helve.NewTool("job", "Get a background job's state and new output, or stop it.", k.job), jobEffects),
	}
}

func reads(path string) helve.Effects { return helve.Effects{ReadOnly: true, Paths: []string{path}} }
