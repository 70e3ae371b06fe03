// Package tasks measures how many small coding tasks an agent completes with a real model.
package tasks

import (
	"embed"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each archive is one task. Its comment is the prompt, and its files are the project, but for the two scripts below.
//
//go:embed */*.txtar
var archives embed.FS

const (
	checkFile    = "CHECK"
	solutionFile = "SOLUTION"
)

// A task is a prompt, a project, and a way to judge the result.
type task struct {
	// name is the set, the size and the subject, as in "tuned/tiny-port".
	name   string
	prompt string
	files  []txtar.File
	// check is a bash script that passes if the work is done. It finds the agent's answer in $ANSWER.
	check string
	// solution is a bash script that does the work and prints the answer.
	solution string
}

// group names the tasks that are reported together, as in "tuned/tiny".
func (t task) group() string {
	group, _, _ := strings.Cut(t.name, "-")
	return group
}

// load returns the tasks whose names match the pattern.
func load(pattern string) ([]task, error) {
	names, err := fs.Glob(archives, pattern+".txtar")
	if err != nil {
		return nil, err
	}
	var tasks []task
	for _, name := range names {
		data, err := archives.ReadFile(name)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, parse(name, txtar.Parse(data)))
	}
	return tasks, nil
}

func parse(name string, archive *txtar.Archive) task {
	t := task{
		name:   strings.TrimSuffix(name, path.Ext(name)),
		prompt: strings.TrimSpace(string(archive.Comment)),
	}
	for _, file := range archive.Files {
		switch file.Name {
		case checkFile:
			t.check = string(file.Data)
		case solutionFile:
			t.solution = string(file.Data)
		default:
			t.files = append(t.files, file)
		}
	}
	return t
}

// unpack writes the project into dir. The check and the solution never reach the disk.
func (t task) unpack(dir string) error {
	for _, file := range t.files {
		target := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
