package gokernel

import (
	"strings"
	"testing"
)

func TestDigestIsOfWhatMainDoes(t *testing.T) {
	const helper = "func work(n int) { cpu.SIMD.Add(n, `x + y /* one */`, k); T(1).a() }\n"
	const text = "package main\nvar (\n\tsize = 8\n\tk = Source(`__global__ void k() {}`)\n)\n" + helper +
		"type T int\nfunc (t T) a() { t.b() }\nfunc (T) b() { println(5) }\nfunc main() { work(size) }\n"
	for edited, same := range map[string]bool{
		strings.Replace(text, "{ work(size) }", "{\n\t// Works.\n\twork(\n\t\tsize,\n\t)\n}", 1): true,
		strings.Replace(text, "one", "two", 1):                                                   true,
		strings.Replace(text, helper, "", 1) + helper:                                            true,
		text + "func ofAnotherCell() { work(1) }\n":                                              true,
		strings.Replace(text, "\tsize = 8", "\tlater = 1\n\tsize = 8", 1):                        true,
		strings.Replace(text, "k() {}", "k() { trap(); }", 1):                                    true,
		strings.Replace(text, "x + y", "x+y", 1):                                                 true,
		strings.Replace(text, "x + y", "x - y", 1):                                               false,
		text + "func (T) ofAnotherCell() { work(1) }\n":                                          true,
		strings.Replace(text, "println(5)", "println(6)", 1):                                     false,
		strings.Replace(text, "SIMD", "Parallel", 1):                                             false,
		strings.Replace(text, "= 8", "= 9", 1):                                                   false,
		strings.Replace(text, "work(size)", "work(-size)", 1):                                    false,
	} {
		if (digest(edited) == digest(text)) != same {
			t.Errorf("want the same digest: %v, for\n%s", same, edited)
		}
	}
}
