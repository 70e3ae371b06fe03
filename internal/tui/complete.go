package tui

import (
	"os"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/helve/helve/internal/files"
)

// mention matches @path and @"a path". Chinese puts no space before the @ or after the path.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w@])@(?:"([^"\n]*)"?|([^\s"，。；：！？、）]*))`)
})

func mentions(typed string) (paths []string) {
	for _, found := range mention().FindAllStringSubmatch(typed, -1) {
		if p := found[1] + found[2]; p != "" {
			paths = append(paths, p)
		}
	}
	return paths
}

// complete extends the /command or @path before the caret as far as it is certain, and lists the choices.
func (m *model) complete() {
	before := m.draft.text[:m.draft.caret]
	var start int
	var choices []string
	if strings.HasPrefix(before, "/") && !strings.ContainsAny(before, " \n") {
		for _, c := range m.slashCommands() {
			if strings.HasPrefix("/"+c.name, before) {
				choices = append(choices, "/"+c.name+" ")
			}
		}
	} else if all := mention().FindAllStringIndex(before, -1); all != nil && all[len(all)-1][1] == len(before) {
		start = all[len(all)-1][0]
		start += strings.IndexByte(before[start:], '@') + 1
		choices = pathChoices(m.app.Settings.Dir, strings.Trim(before[start:], `"`))
	}
	if choices == nil {
		return
	}
	common := []rune(choices[0])
	for _, choice := range choices {
		for !strings.HasPrefix(choice, string(common)) {
			common = common[:len(common)-1]
		}
		if len(choices) > 1 {
			m.candidates = append(m.candidates, strings.TrimSpace(choice[strings.LastIndexByte(choice[:len(choice)-1], '/')+1:]))
		}
	}
	if len(string(common)) >= len(before)-start {
		m.draft.erase(start)
		m.draft.insert(string(common))
	}
}

func pathChoices(dir, typed string) (choices []string) {
	folder, prefix := path.Split(typed)
	entries, _ := os.ReadDir(files.Absolute(dir, folder))
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		quote := ""
		if strings.Contains(folder+name, " ") {
			quote = `"`
		}
		if entry.IsDir() {
			choices = append(choices, quote+folder+name+"/")
		} else {
			choices = append(choices, quote+folder+name+quote+" ")
		}
	}
	return choices
}
