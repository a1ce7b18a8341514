package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"
)

// globalMetrics is how many of metrics are of global memory. Patterns leave those out.
const globalMetrics = 4

var metrics = [...]string{
	"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
	"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
	"memory_l1_wavefronts_shared", "memory_l1_wavefronts_shared_ideal",
}

// remark matches the lines of ncu's output that are not part of its table.
var remark = regexp.MustCompile(`(?m)^==.*\n`)

// record runs this program under ncu, and returns the answers as they are stored.
func record() ([]byte, error) {
	version, err := exec.Command("ncu", "--version").Output()
	if err != nil {
		return nil, fmt.Errorf("recording needs Nsight Compute: %w", err)
	}
	entries := corpus()
	// Each group takes one pass, so that ncu need not replay any kernel.
	global, err := profile(len(entries), metrics[:globalMetrics])
	if err != nil {
		return nil, err
	}
	shared, err := profile(len(entries), metrics[globalMetrics:])
	if err != nil {
		return nil, err
	}
	records := [][]string{append([]string{"launch"}, metrics[:]...)}
	for i, e := range entries {
		if e.pattern {
			clear(global[i][1:])
		}
		records = append(records, slices.Concat([]string{e.name}, global[i][1:], shared[i][1:]))
	}
	answers := bytes.NewBufferString(fmt.Sprintf("# Nsight Compute %s on an %s, %s\n",
		regexp.MustCompile(`\d{4}\.\d+\.\d+`).Find(version), global[0][0], time.Now().Format(time.DateOnly)))
	err = csv.NewWriter(answers).WriteAll(records)
	return answers.Bytes(), err
}

// profile runs the corpus in one process, and returns for each launch the card and the named metrics.
func profile(launches int, names []string) ([][]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	ncu := exec.Command("ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--page", "raw", "--print-units", "base",
		"--print-metric-instances", "none", "--metrics", strings.Join(names, ","), self, "-launch")
	ncu.Env = append(os.Environ(), "GPUNB_DEVICE=cuda")
	out, err := ncu.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("ncu: %w\n%.2000s", err, out)
	}
	// The table has a row of names, a row of units, and a row for each launch.
	table, err := csv.NewReader(bytes.NewReader(remark.ReplaceAll(out, nil))).ReadAll()
	if err != nil || len(table) != 2+launches {
		return nil, errors.Join(fmt.Errorf("ncu did not give a table of %d launches:\n%.2000s", launches, out), err)
	}
	values := make([][]string, launches)
	for _, name := range append([]string{"device__attribute_display_name"}, names...) {
		column := slices.Index(table[0], name)
		if column < 0 {
			return nil, fmt.Errorf("ncu did not report %s", name)
		}
		for i := range values {
			values[i] = append(values[i], strings.ReplaceAll(table[2+i][column], ",", ""))
		}
	}
	return values, nil
}
