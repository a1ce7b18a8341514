package compile

import (
	"regexp"
	"strings"
)

var (
	routine = regexp.MustCompile(`(?ms)^(?:\.\w+ )?\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)[^;{]*\{(.*?)^\}`)
	callee  = regexp.MustCompile(`\bcall(?:\.uni)?\s+(?:\([^)]*\),\s*)?([\w$]+)`)
)

// Prints reports whether the kernel with the given PTX name can reach printf
// by direct calls.
func (p *Program) Prints(entry string) bool {
	if !strings.Contains(p.PTX, "vprintf") {
		return false
	}
	bodies := make(map[string]string)
	for _, m := range routine.FindAllStringSubmatch(p.PTX, -1) {
		bodies[m[1]] = m[2]
	}
	for todo := []string{entry}; len(todo) > 0; todo = todo[1:] {
		if todo[0] == "vprintf" {
			return true
		}
		for _, m := range callee.FindAllStringSubmatch(bodies[todo[0]], -1) {
			todo = append(todo, m[1])
		}
		delete(bodies, todo[0])
	}
	return false
}
