package main

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

func fixed(name string, checksum float64, seconds ...float64) contender {
	return func(*python) (entry, error) {
		return entry{name: name, checksum: checksum, turn: func() ([]float64, error) { return seconds, nil }}, nil
	}
}

var example = []suite{
	{func() string { return "Abacus." }, []row{
		{"a/time", "add", timeAtMost(1.1), fixed("x", 7, 1, 3e-6, 2e-6), []contender{fixed("slow", 7, 0.02), fixed("fast", 0, 2e-6)}},
		{"a/speed", "cos", speedAtLeast(10), fixed("x", 0, 1e-4), []contender{fixed("loop", 3, 2e-3)}},
	}},
	{func() string { return "Slide rule." }, []row{
		{"b/wrong", "sum", timeAtMost(1), fixed("x", 7, 1), []contender{fixed("other", 8, 1)}},
		{"b/module", "dot", timeAtMost(1), fixed("x", 0, 1), []contender{peer("absent.f", nil)}},
		{"b/python", "exp", timeAtMost(1), fixed("x", 2, 1), []contender{
			peer("serve.Entry", args{"name": "echo", "turn": nil, "checksum": 2.5}),
		}},
	}},
}

func TestTable(t *testing.T) {
	var out bytes.Buffer
	if err := run(example, []string{"-rows", "^a/"}, &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	const want = `Abacus.

| work | ours | peer | ratio | target | result |
| --- | --- | --- | --- | --- | --- |
| add | 3.000 µs (x) | 2.000 µs (fast); 20.00 ms (slow) | 1.500× | ≤ 1.1× the time | **missed** |
| cos | 100.0 µs (x) | 2000 µs (loop) | 20.000× | ≥ 10× the speed | met |

`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

func TestFailures(t *testing.T) {
	for args, want := range map[string]string{
		"-rows wrong":                      "other sums to 8 but ours to 7",
		"-rows module":                     "No module named 'absent'; install it",
		"-rows python":                     "echo sums to 2.5 but ours to 2",
		"-rows python -python ./not-there": "name an interpreter with -python",
		"-rows python -python false":       "false stopped answering",
		"-rows nothing":                    "matches no row",
		"-rows (":                          "-rows: error parsing",
		"-rounds 0":                        "-rounds is 0",
		"add":                              `unexpected argument "add"`,
	} {
		var out bytes.Buffer
		err := run(example, strings.Fields(args), &out, io.Discard)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(out.String(), "| met") {
			t.Errorf("%s: got %v, want %q; printed\n%s", args, err, want, &out)
		}
	}
}

func TestListRunsNothing(t *testing.T) {
	var out bytes.Buffer
	if err := run(suites, []string{"-list", "-python", "false"}, &out, io.Discard); err != nil || !strings.Contains(out.String(), "cpu/matmul ") {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
