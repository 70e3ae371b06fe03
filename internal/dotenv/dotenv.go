// Package dotenv picks helve's variables out of a .env file that may belong to another program.
package dotenv

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

// Parse returns the values of the named variables. Only a mistake in one of
// those is an error, and it never quotes the file, which holds secrets.
func Parse(text string, names []string) (map[string]string, error) {
	var sound strings.Builder
	for s := range statements(text) {
		_, err := godotenv.Unmarshal(s.name + "=" + s.value)
		if ours := slices.Contains(names, strings.ToUpper(s.name)); ours && (err != nil || !s.assigns) {
			return nil, fmt.Errorf("line %d: write %s=value, with any quote closed", s.line, strings.ToUpper(s.name))
		} else if ours {
			s.name = strings.ToUpper(s.name)
		}
		if err == nil && s.assigns {
			sound.WriteString(s.name + "=" + s.value + "\n") // ours may refer to the others
		}
	}
	all, err := godotenv.Unmarshal(sound.String())
	if err != nil {
		return nil, fmt.Errorf("its variables cannot be told apart; look for a stray quote")
	}
	values := map[string]string{}
	for _, name := range names {
		if value := strings.TrimSpace(all[name]); value != "" {
			values[name] = value
		}
	}
	return values, nil
}

// Without returns the text less the lines that give one of the named variables a value, commented out or not.
func Without(text string, names []string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		s := split(strings.TrimLeft(line, "# \t"))
		if !slices.Contains(names, strings.ToUpper(s.name)) || strings.Trim(s.value, `"'`) == "" {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

type statement struct {
	line        int
	name, value string
	assigns     bool
}

func split(line string) statement {
	line = strings.TrimSpace(line)
	if words := strings.Fields(line); len(words) > 1 && (strings.EqualFold(words[0], "export") || strings.EqualFold(words[0], "set")) {
		line = strings.TrimSpace(line[len(words[0]):])
	}
	end := strings.IndexAny(line+" ", "=: \t")
	rest := strings.TrimSpace(line[end:])
	if rest == "" || rest[0] != '=' && rest[0] != ':' {
		return statement{name: line[:end], value: rest}
	}
	value := strings.TrimSpace(rest[1:])
	if strings.HasPrefix(value, "#") {
		value = ""
	}
	return statement{name: line[:end], value: value, assigns: true}
}

func statements(text string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		number := 0
		for line := range strings.Lines(text) {
			number++
			s := split(line)
			s.line = number
			// A bare name asks Compose to pass the variable on, and sets nothing.
			if s.name == "" || s.name[0] == '#' || !s.assigns && s.value == "" {
				continue
			}
			if !yield(s) {
				return
			}
		}
	}
}
