// Ncu compares Explain's counters with Nsight Compute's, on a corpus of kernels.
//
//	go run ./bench/ncu                                          # against the stored answers
//	go run -tags cuda ./bench/ncu -record bench/ncu/answers.csv # on a GPU, with ncu on the PATH
//
// Recording runs the whole corpus in one process under ncu, once for global and
// once for shared memory. That needs the right to read the GPU's counters.
package main

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"text/tabwriter"

	"github.com/gpunb/toolkit/gpunb"
)

//go:embed answers.csv
var stored []byte

func main() {
	log.SetFlags(0)
	path := flag.String("record", "", "run the corpus under ncu, and write its answers to this `file`")
	launch := flag.Bool("launch", false, "only launch the corpus, as -record does under ncu")
	flag.Parse()
	var failed error
	if err := gpunb.Try(func() { failed = run(*path, *launch) }); err != nil {
		log.Fatal(err)
	}
	if failed != nil {
		log.Fatal(failed)
	}
}

func run(path string, launch bool) (err error) {
	if launch {
		for _, e := range corpus() {
			e.launch()
		}
		return nil
	}
	answers := stored
	if path != "" {
		if answers, err = record(); err != nil {
			return err
		}
		if err := os.WriteFile(path, answers, 0o666); err != nil {
			return err
		}
	}
	rows, err := compare(bytes.NewReader(answers))
	if err != nil {
		return err
	}
	return show(os.Stdout, rows)
}

// show prints each counter, with ncu's in brackets where that differs.
func show(w io.Writer, rows []row) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "launch")
	for _, name := range counterNames {
		fmt.Fprint(table, "\t", name)
	}
	var all, near, equal [2]int // of kernels, and of patterns
	for _, r := range rows {
		fmt.Fprint(table, "\n", r.name)
		for i, n := range r.explain {
			if r.pattern && i < globalMetrics {
				fmt.Fprint(table, "\t")
			} else if fmt.Fprint(table, "\t", n); n != r.ncu[i] {
				fmt.Fprintf(table, " (ncu %d)", r.ncu[i])
			}
		}
		kind := 0
		if r.pattern {
			kind = 1
		}
		all[kind]++
		if r.near() {
			near[kind]++
		}
		if r.explain == r.ncu {
			equal[kind]++
		}
	}
	fmt.Fprint(table, "\n\n")
	for kind, name := range []string{"kernels", "patterns in shared memory"} {
		fmt.Fprintf(table, "Of %d %s, %d are within 5%% in every counter, and %d equal.\n", all[kind], name, near[kind], equal[kind])
	}
	return table.Flush()
}
