package shell

import (
	"fmt"
	"os/exec"
	"strings"
)

// notFoundStatus is how bash ends when it finds no such program.
const notFoundStatus = 127

// missingProgram returns the way on from a command that names no program on PATH, or "".
func missingProgram(output string) string {
	before, found := strings.CutSuffix(output, ": command not found")
	if !found {
		return ""
	}
	name := before[strings.LastIndexAny(before, " \n")+1:]
	// Many systems have only python3 and pip3, and some only the plain names.
	for _, other := range []string{name + "3", strings.TrimRight(name, "0123456789.")} {
		if _, err := exec.LookPath(other); err == nil && other != name {
			return fmt.Sprintf("There is no %s here, but there is %s. Run the command again with that.", name, other)
		}
	}
	return fmt.Sprintf("%s is not installed. Use another program, or run a file of the project by its path.", name)
}
