package compile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// NameError is a request for a kernel or variable that the source lacks.
type NameError struct {
	Unit               string
	Kernels, Variables []string // as requested; at least one is at fault
	Known              []string // the kernels that need no template arguments
	Reason             string   // the compiler's, if it adds anything
}

func (e *NameError) Error() string {
	var msg string
	switch {
	case len(e.Variables) > 0:
		msg = fmt.Sprintf("%s has no __device__ or __constant__ variable %q", e.Unit, e.Variables[len(e.Variables)-1])
	case len(e.Known) == 0:
		msg = fmt.Sprintf("%s has no kernel %q: a kernel is a __global__ function, and a template is named with its arguments, as in \"sum<float, 256>\"",
			e.Unit, e.Kernels[len(e.Kernels)-1])
	default:
		msg = fmt.Sprintf("%s has no kernel %q: its kernels are %s", e.Unit, e.Kernels[len(e.Kernels)-1], strings.Join(e.Known, ", "))
	}
	if e.Reason != "" {
		msg += "\n" + e.Reason
	}
	return msg
}

var (
	nameSyntax = regexp.MustCompile(`^[\pL_:(][^;{}#"\\\x00\n]*$`)
	// The compiler puts name expressions in a file of this name.
	nameFailure = regexp.MustCompile(`(?m)^__nv_name_map\(\d+\): error: (.*)$`)
)

func plausibleName(name string) bool { return nameSyntax.MatchString(name) }

// blame tells a fault in r's source from one in its names, by compiling the
// source alone. Rejected is the compiler's answer to the whole request, if any.
func blame(r Request, rejected *Error) error {
	bare := r
	bare.Kernels, bare.Variables = nil, nil
	p, err := Compile(bare)
	if err != nil {
		return err
	}
	e := &NameError{Unit: r.Unit.Name, Kernels: r.Kernels, Variables: r.Variables, Known: p.KernelNames()}
	if rejected != nil {
		m := nameFailure.FindStringSubmatch(rejected.Log)
		if m == nil {
			return rejected // the source fails once a template in it is instantiated
		}
		if !strings.HasSuffix(m[1], "is undefined") {
			e.Reason = "the compiler says: " + m[1]
		}
	}
	return e
}

// KernelNames returns the C++ names of all kernels in the program, sorted.
func (p *Program) KernelNames() []string {
	var names []string
	for entry := range p.Resources {
		name := demangle.Filter(entry, demangle.NoParams)
		names = append(names, strings.ReplaceAll(name, "(anonymous namespace)::", ""))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
