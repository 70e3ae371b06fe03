package wire

// nesting follows JSON as it arrives, and knows when an object or a list has closed.
type nesting struct {
	depth                     int
	opened, inString, escaped bool
}

func (n *nesting) write(piece string) {
	for i := range len(piece) {
		switch c := piece[i]; {
		case n.escaped:
			n.escaped = false
		case c == '"':
			n.inString = !n.inString
		case n.inString:
			n.escaped = c == '\\'
		case c == '{' || c == '[':
			n.depth++
			n.opened = true
		case c == '}' || c == ']':
			n.depth--
		}
	}
}

func (n *nesting) closed() bool { return n.opened && n.depth <= 0 }
