package text

import (
	"fmt"
	"strings"
)

// closest quotes the lines of text that are most like old, or returns "" if none are.
func closest(text, old string) string {
	wanted := strings.Split(strings.Trim(withLF(old), "\n"), "\n")
	lines := strings.Split(withLF(text), "\n")
	start, found := byEqualLines(lines, wanted)
	if !found {
		start, found = bySimilarLine(lines, wanted)
	}
	if !found {
		return ""
	}
	start = max(start, 0)
	end := min(start+min(len(wanted), 30), len(lines))
	var quoted strings.Builder
	fmt.Fprintf(&quoted, "The closest text is at line %d:", start+1)
	for _, line := range lines[start:end] {
		fmt.Fprintf(&quoted, "\n%.500s", line)
	}
	return quoted.String()
}

// byEqualLines lets each line that old shares with the file, blanks aside, vote for where old would start.
func byEqualLines(lines, wanted []string) (start int, found bool) {
	position := map[string]int{}
	for i, line := range wanted {
		position[strings.TrimSpace(line)] = i
	}
	votes, most := map[int]int{}, 5 // a lone brace is no evidence
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if at, ok := position[line]; ok && line != "" {
			if votes[i-at] += len(line); votes[i-at] > most {
				start, most, found = i-at, votes[i-at], true
			}
		}
	}
	return start, found
}

// bySimilarLine finds the line that shares the most pairs of bytes with the longest line of old.
func bySimilarLine(lines, wanted []string) (start int, found bool) {
	longest := 0
	for i, line := range wanted {
		if len(line) > len(wanted[longest]) {
			longest = i
		}
	}
	anchor := strings.TrimSpace(wanted[longest])
	pairs := new([256][256]bool)
	for i := 1; i < len(anchor); i++ {
		pairs[anchor[i-1]][anchor[i]] = true
	}
	best := 0.2
	for n, line := range lines {
		line = strings.TrimSpace(line)
		shared := 0
		for i := 1; i < len(line); i++ {
			if pairs[line[i-1]][line[i]] {
				shared++
			}
		}
		if score := float64(min(shared, len(anchor))) / float64(len(line)+len(anchor)+1); score > best {
			start, best, found = n-longest, score, true
		}
	}
	return start, found
}
