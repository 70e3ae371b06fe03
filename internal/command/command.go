// Package command makes a tool of a command in the config file.
package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helve/helve"
	"github.com/helve/helve/internal/arguments"
	"github.com/helve/helve/internal/config"
	"github.com/helve/helve/internal/script"
	"github.com/helve/helve/internal/shell"
	"github.com/helve/helve/internal/workspace"
)

var jsonTypes = map[string]string{"string": "string", "path": "string", "integer": "integer", "number": "number", "boolean": "boolean"}

type tool struct {
	config.Tool
	schema    *jsonschema.Schema
	workspace *workspace.Workspace
	// placeholder matches {name}, and {{name}} and ${name}, which are not placeholders.
	placeholder *regexp.Regexp
}

// Tool checks a definition and returns its tool.
func Tool(name string, spec config.Tool, w *workspace.Workspace, sh *shell.Shell) (helve.Tool, error) {
	t := tool{Tool: spec, workspace: w, placeholder: regexp.MustCompile(`\{\{[\w-]+\}\}|\$?\{[A-Za-z_][\w-]*\}`)}
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		return helve.Tool{}, errors.New(`command must list a program and its arguments, such as ["wc", "-w", "{path}"]`)
	}
	if err := t.buildSchema(); err != nil {
		return helve.Tool{}, err
	}
	for _, word := range spec.Command {
		for _, found := range t.placeholder.FindAllString(word, -1) {
			if _, known := spec.Params[strings.Trim(found, "{}")]; !known && found[0] != '$' && found[1] != '{' {
				return helve.Tool{}, fmt.Errorf("command: %s is not among the params; write {%[1]s} for the braces themselves", found)
			}
		}
	}
	schema, err := json.Marshal(t.schema)
	return helve.Tool{
		Name: name, Description: spec.Description, Schema: schema,
		Effects: func(call helve.Call) (helve.Effects, error) {
			c, paths, err := t.prepare(call)
			quoted := make([]string, len(c.Argv))
			for i, word := range c.Argv {
				quoted[i] = script.Quote(word)
			}
			return helve.Effects{ReadOnly: spec.ReadOnly, Paths: paths, Command: strings.Join(quoted, " ")}, err
		},
		Run: func(ctx context.Context, call helve.Call) (helve.Result, error) {
			c, _, err := t.prepare(call)
			if err != nil {
				return helve.Result{}, err
			}
			return sh.Run(ctx, c, cmp.Or(spec.Timeout.Duration, shell.DefaultTimeout))
		},
	}, err
}

func (t *tool) buildSchema() error {
	t.schema = &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, name := range slices.Sorted(maps.Keys(t.Params)) {
		p := t.Params[name]
		property := &jsonschema.Schema{Type: jsonTypes[strings.ToLower(cmp.Or(p.Type, "string"))], Description: p.Description, Enum: p.Enum}
		if !regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`).MatchString(name) {
			return fmt.Errorf("params.%s: a name has letters, digits, _ and -, and starts with a letter", name)
		}
		if property.Type == "" {
			return fmt.Errorf("params.%s: type %q is not one of string, integer, number, boolean, path", name, p.Type)
		}
		if p.Default != nil {
			property.Default, _ = json.Marshal(p.Default)
		} else if !p.Optional {
			t.schema.Required = append(t.schema.Required, name)
		}
		t.schema.Properties[name] = property
		one := &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{name: property}}
		for _, value := range append(slices.Clone(p.Enum), p.Default) {
			sample, err := json.Marshal(map[string]any{name: value})
			if err = cmp.Or(err, arguments.Decode(one, sample, new(any))); err != nil {
				return fmt.Errorf("params.%s: its default or enum does not fit: %w", name, err)
			}
		}
	}
	return nil
}

// prepare puts the call's arguments into the command, each once and within one word.
func (t tool) prepare(call helve.Call) (c shell.Command, paths []string, err error) {
	var given map[string]json.RawMessage
	if err := arguments.Decode(t.schema, call.Input, &given); err != nil {
		return c, nil, err
	}
	values := map[string]string{}
	for name, property := range t.schema.Properties {
		if given[name] == nil && property.Default == nil {
			continue
		} else if given[name] == nil {
			given[name] = property.Default
		}
		value := string(given[name])
		_ = json.Unmarshal(given[name], &value) // leaves a number or a boolean as it is spelt
		if strings.EqualFold(t.Params[name].Type, "path") {
			paths = append(paths, value)
			place, err := t.workspace.ForReading(value)
			if err != nil {
				return c, nil, err
			}
			if value = place.Name; strings.HasPrefix(value, "-") {
				value = "./" + value // so that it cannot pass for an option
			}
		}
		values[name] = value
	}
	for _, word := range t.Command {
		if filled, complete := t.fill(word, values); complete {
			c.Argv = append(c.Argv, filled)
		}
	}
	if len(c.Argv) == 0 {
		return c, nil, errors.New("the arguments leave no program to run")
	}
	stdin, err := json.Marshal(given)
	c.Stdin = string(stdin) + "\n"
	return c, paths, err
}

// fill replaces a word's placeholders. A word that names a missing optional argument is left out.
func (t tool) fill(word string, values map[string]string) (filled string, complete bool) {
	complete = true
	filled = t.placeholder.ReplaceAllStringFunc(word, func(found string) string {
		if found[0] == '$' {
			return found
		} else if found[1] == '{' {
			return found[1 : len(found)-1]
		}
		value, given := values[strings.Trim(found, "{}")]
		complete = complete && given
		return value
	})
	return filled, complete
}
