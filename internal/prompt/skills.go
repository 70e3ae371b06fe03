package prompt

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/helve/helve/internal/files"
	"github.com/helve/helve/internal/text"
)

const maxDescription = 1024

// A Skill is a folder of instructions that the model reads when it needs them.
type Skill struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Path is that of the SKILL.md.
	Path string `yaml:"-"`
}

// Skills finds the skills of the project and of the user. Of two with one name, the nearer wins.
func Skills(workspace string, notify func(string)) []Skill {
	var skills []Skill
	project := files.UpToRepository(workspace)
	for _, base := range append(slices.Clone(project), files.Home()) {
		for _, folder := range []string{".agents/skills", ".claude/skills"} {
			for _, path := range skillFiles(filepath.Join(base, folder), 3) {
				skill, err := readSkill(path)
				// A skill's folder becomes readable, so a project's must not lead out of the project.
				if top := project[len(project)-1]; base != files.Home() && (!files.Within(top, files.Real(path)) || !files.Within(top, files.Real(filepath.Dir(path)))) {
					err = fmt.Errorf("it is a link out of the project")
				}
				if err != nil {
					notify(fmt.Sprintf("skill %s left out: %v", path, err))
				} else if !slices.ContainsFunc(skills, func(s Skill) bool { return s.Name == skill.Name }) {
					skills = append(skills, skill)
				}
			}
		}
	}
	return skills
}

// skillFiles looks in dir, and in groups of skills below it.
func skillFiles(dir string, depth int) []string {
	var paths []string
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if path := findFold(folder, "SKILL.md"); path != "" {
			paths = append(paths, path)
		} else if depth > 1 {
			paths = append(paths, skillFiles(folder, depth-1)...)
		}
	}
	return paths
}

func readSkill(path string) (Skill, error) {
	content, err := files.ReadText(path)
	if err != nil {
		return Skill{}, err
	}
	var s Skill
	body := strings.TrimSpace(content)
	if rest, ok := strings.CutPrefix(body, "---"); ok {
		var front string
		front, body, _ = strings.Cut(rest, "\n---")
		if yaml.Unmarshal([]byte(front), &s) != nil {
			// People often write a colon in a description and no quotes, which is not YAML.
			s = Skill{Name: field(front, "name"), Description: field(front, "description")}
		}
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	s.Name = strings.Join(strings.Fields(cmp.Or(s.Name, filepath.Base(filepath.Dir(path)))), "-")
	s.Description = text.Head(strings.Join(strings.Fields(cmp.Or(s.Description, firstLine)), " "), maxDescription)
	s.Path = path
	return s, nil
}

func field(front, key string) string {
	_, rest, _ := strings.Cut(front, "\n"+key+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
