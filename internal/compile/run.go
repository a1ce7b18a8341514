package compile

import (
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gpunb/toolkit/internal/compile/source"
	"github.com/gpunb/toolkit/internal/nvidia/cudalib"
	"github.com/gpunb/toolkit/internal/nvidia/nvrtc"
)

var (
	//go:embed probe.cuh
	probeHeader string
	//go:embed unset.cuh
	unsetHeader string
)

const probeName = "gpunb_probe.cuh"

// run compiles r's unit with the given name expressions, or recalls having done so.
func run(r Request, exprs []string) (*artifact, error) { return runWithout(r, exprs, nil) }

func runWithout(r Request, exprs []string, without []source.Guess) (*artifact, error) {
	lib, err := nvrtc.Locate(r.target())
	if err != nil {
		return nil, err
	}
	includes := lib.Includes()
	prepared, err := source.Prepare(r.Unit, slices.AppendSeq(slices.Clone(exprs), maps.Values(r.Options.Defines)), without, func(header string) bool {
		dir := lib.HeaderDir(header)
		if dir != "" && !slices.Contains(includes, dir) {
			includes = append(includes, dir)
		}
		return dir != ""
	})
	if err != nil {
		return nil, err
	}
	in := nvrtc.Input{
		Name: prepared.Name, Text: prepared.Text,
		Headers: map[string]string{probeName: probeHeader + unsetHeader + prepared.Prelude},
		Options: r.flags(),
	}
	maps.Copy(in.Headers, prepared.Headers)
	for _, dir := range includes {
		in.Options = append(in.Options, "--include-path="+dir)
	}
	// Naming all plain kernels, asked for or not, lets one compile serve each of them. The scanner
	// can be wrong about one, as in an #if, and the compiler then says which.
	for unasked := prepared.Kernels; ; {
		in.Names = slices.Clone(exprs)
		for _, name := range unasked {
			in.Names = append(in.Names, name, typesOf(name))
		}
		in.Names = slices.Compact(slices.Sorted(slices.Values(in.Names)))
		key := digest(cacheLayout, lib.Path, in)
		a := recall(key)
		if a == nil {
			if a, err = compile(r, in, includes); err != nil {
				return nil, err
			}
			if !a.Rejected || nameFailure.MatchString(a.Log) || blamed(prepared.Guesses, a.Log) != nil {
				keep(key, a)
			}
		}
		if a.prepared, a.Log = prepared, withoutBarrierWarnings(source.WithoutInserts(withoutToolkitWarnings(a.Log, includes)), r.Unit); !a.Rejected {
			return a, nil
		}
		before := len(unasked)
		if unasked = withoutBlamed(unasked, a.Log); len(unasked) == before {
			// A host's constant may only share its name with something of the device's. If not, its own error is the one to show.
			if wrong := blamed(prepared.Guesses, a.Log); wrong != nil {
				a, err := runWithout(r, exprs, slices.Concat(without, wrong))
				if err == nil || !missed(wrong, err.Error()) {
					return a, err
				}
			}
			log := upToSyntaxError(withoutCascades(a.Log))
			return nil, &Error{Name: r.Unit.Name, Log: diagnostics(log) + hints(log, prepared.Ignored)}
		}
	}
}

// withoutBlamed returns the names that a log does not mention, if it complains of names.
func withoutBlamed(names []string, log string) []string {
	at := nameFailure.FindStringIndex(log)
	if at == nil {
		return names
	}
	words := strings.FieldsFunc(log[at[0]:], func(r rune) bool { return !source.IsIdentifier("_" + string(r)) })
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(words, name[strings.LastIndex(name, ":")+1:])
	})
}

// blamed returns the guesses in whose lines a log has an error.
func blamed(guesses []source.Guess, log string) (wrong []source.Guess) {
	failures := anyFailure.FindAllStringSubmatch(log, -1)
	for _, g := range guesses {
		if slices.ContainsFunc(failures, func(m []string) bool {
			line := number(strings.Trim(m[2], "()"))
			return path.Base(m[1]) == path.Base(g.File) && g.From <= line && line <= g.To
		}) {
			wrong = append(wrong, g)
		}
	}
	return wrong
}

// missed reports whether a log could be the result of leaving out some guesses. An error about a scope does not name it.
func missed(guesses []source.Guess, log string) bool {
	return strings.Contains(log, "namespace name") || slices.ContainsFunc(guesses, func(g source.Guess) bool { return strings.Contains(log, `"`+g.Name+`"`) })
}

// patience is how long a compile may take before the user is told that it is still going.
var patience = 5 * time.Second

func compile(r Request, in nvrtc.Input, includes []string) (*artifact, error) {
	c, err := nvrtc.Load(r.target())
	if err != nil {
		return nil, err
	}
	if c.Major > 12 || c.Minor >= 9 {
		// A hit in the driver's own cache would omit the assembler's report.
		in.Options = append(slices.Clip(in.Options), "--no-cache")
	}
	defer time.AfterFunc(patience, func() {
		fmt.Fprintf(os.Stderr, "gpunb: still compiling %s; the result is kept for later cells.\n", r.Unit.Name)
	}).Stop()
	a := &artifact{Compiler: fmt.Sprintf("NVRTC %d.%d", c.Major, c.Minor)}
	a.Output, err = c.Compile(in)
	switch a.Rejected = errors.Is(err, nvrtc.ErrRejected); {
	case a.Rejected && strings.Contains(a.Log, "invalid value for --gpu-architecture"):
		return nil, fmt.Errorf("%s cannot compile for compute capability %d.%d: set GPUNB_CUDA to a toolkit that supports this card",
			a.Compiler, r.Arch/10, r.Arch%10)
	case a.Rejected:
		return a, nil
	case err != nil:
		return nil, err
	}
	a.PTX = withoutPaths(a.PTX, r.Unit, includes)
	a.Facts = factsOf(a.PTX)
	return a, nil
}

func (r Request) target() cudalib.Target { return cudalib.Target{Arch: r.Arch, Go: r.Unit.Go != nil} }

func (r Request) flags() []string {
	flags := []string{
		fmt.Sprintf("--gpu-architecture=sm_%d", r.Arch), "--std=c++17",
		"--pre-include=" + probeName, "--ptxas-options=-v",
		// Host functions are gone by now. This admits constexpr ones and constant tables.
		"--device-as-default-execution-space",
	}
	if r.Options.Debug {
		flags = append(flags, "--device-debug")
	} else {
		flags = append(flags, "--generate-line-info")
	}
	if r.Unit.Go != nil {
		flags = append(flags, "--disable-warnings") // they would be about code that the user did not write
	}
	if r.Options.FastMath {
		flags = append(flags, "--use_fast_math")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Options.Defines)) {
		flags = append(flags, "--define-macro="+name+"="+r.Options.Defines[name])
	}
	return flags
}

func digest(parts ...any) string {
	h := sha256.New()
	fmt.Fprintf(h, "%q", parts) // maps print sorted, and every byte counts
	return hex.EncodeToString(h.Sum(nil))
}
