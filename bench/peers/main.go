// Command peers races gpunb against NumPy, PyTorch and other peers in one run,
// and prints a Markdown table of each ratio beside its target.
//
//	go run ./bench/peers [-rows REGEXP] [-python PATH] [-rounds N] [-list]
//
// It exits with status 1 if a row could not be measured. A missed target is a
// result, not a failure.
//
// A suite of rows is a Go file that appends to suites, and a Python file here
// with a function for each peer: see cpu.go and cpu_peers.py.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
)

// A suite is the rows for one kind of hardware.
type suite struct {
	// hardware describes it. It is called only if one of the rows is chosen.
	hardware func() string
	rows     []row
}

var suites []suite

func main() {
	if err := run(suites, os.Args[1:], os.Stdout, os.Stderr); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func run(suites []suite, args []string, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("peers", flag.ContinueOnError)
	flags.SetOutput(stderr)
	pattern := flags.String("rows", "", "run only the rows whose id matches this `regexp`")
	list := flags.Bool("list", false, "list the rows instead of running them")
	interpreter := flags.String("python", "python3", "the Python `program` that has the peers installed")
	rounds := flags.Int("rounds", 3, "the number of turns that each side takes")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("unexpected argument %q; choose rows with -rows", flags.Arg(0))
	}
	if *rounds < 1 {
		return fmt.Errorf("-rounds is %d; pass 1 or more", *rounds)
	}
	suites, err := choose(suites, *pattern)
	if err != nil {
		return err
	}
	if *list {
		for _, s := range suites {
			for _, r := range s.rows {
				fmt.Fprintf(stdout, "%-24s %s: %v\n", r.id, r.work, r.target)
			}
		}
		return nil
	}

	py := &python{program: *interpreter, stderr: stderr}
	defer py.stop()
	var failures []error
	for _, s := range suites {
		fmt.Fprintf(stdout, "%s\n\n| work | ours | peer | ratio | target | result |\n| --- | --- | --- | --- | --- | --- |\n", s.hardware())
		for _, r := range s.rows {
			timings, err := r.race(py, *rounds)
			if err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", r.id, err))
				fmt.Fprintf(stdout, "| %s | | | | %v | not measured |\n", r.work, r.target)
				continue
			}
			fmt.Fprintln(stdout, r.line(timings))
		}
		fmt.Fprintln(stdout)
	}
	return errors.Join(failures...)
}

// choose keeps the rows whose id matches pattern, and the suites that have any.
func choose(suites []suite, pattern string) ([]suite, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("-rows: %w", err)
	}
	var chosen []suite
	for _, s := range suites {
		s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool { return !re.MatchString(r.id) })
		if len(s.rows) > 0 {
			chosen = append(chosen, s)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("-rows %q matches no row; -list shows them", pattern)
	}
	return chosen, nil
}
