//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpunb/toolkit/internal/engine"
	"github.com/gpunb/toolkit/internal/jupyter/nbtest"
)

const leaky = `#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
__global__ void k(int* p) { p[threadIdx.x] = 1; }
int main(int n, char** args) {
    int* p;
    cudaMalloc(&p, 128);
    k<<<1, 32>>>(p);
    printf("%d arguments\n", n - 1);
    while (n == 3) pause();
    return n > 1 ? atoi(args[1]) : 0;
}`

// The commands start processes, and set the process's device, so the real command is run.
func TestProgramCommands(t *testing.T) {
	dir := t.TempDir()
	command, tags := filepath.Join(dir, "gpunb"), map[bool]string{true: "cuda"}[engine.BuiltForGPU]
	if out, err := exec.Command("go", "build", "-tags="+tags, "-o", command, ".").CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	for name, text := range map[string]string{
		"leaky.cu": leaky, "twice.h": "__device__ int twice(int);", "twice.cu": "__device__ int twice(int x) { return 2 * x; }",
		"user.cu": "#include <stdio.h>\n#include \"twice.h\"\n__global__ void k() { printf(\"%d\\n\", twice(N)); }\nint main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }",
		"Makefile": "FLAGS = -O2 -arch=sm_35 -gencode arch=compute_50,code=sm_50 -Xcompiler -Wall,-fPIC -std=c++14 -lineinfo -m64 -DN=21\n" +
			"app: user.o libtwice.a\n\t$(NVCC) $(FLAGS) -dlink user.o -L. -ltwice -o link.o\n\t$(NVCC) $(FLAGS) user.o link.o -L. -L/usr/local/cuda/lib64 -ltwice -lcudart -lm -o $@\n" +
			"libtwice.a: twice.o\n\t$(NVCC) -lib $^ -o $@\n%.o: %.cu\n\t$(NVCC) $(FLAGS) -MMD -dc $<\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		line   string
		status int
		want   string
	}{
		{"gpunb exec leaky.cu -- 7", 7, "1 arguments"},
		{"gpunb exec - <leaky.cu", 0, "0 arguments"},
		{"gpunb exec leaky.cu --timeout 500ms -- --card x", 124, "stopped after 500ms"},
		{"gpunb check --save found.json leaky.cu; grep -o '\"program\": *\"leaky.cu\"' found.json && gpunb check leaky.cu", 1, "leak in main, leaky.cu:7"},
		{"gpunb explain leaky.cu --card=t4", 0, "as on the T4"},
		{"gpunb predict -O2 leaky.cu", 0, "not measured"},
		{"gpunb profile leaky.cu -- 5", 5, "ended with status 5"},
		{"gpunb check absent.cu", 2, "no such file"},
		{"gpunb exec --card Voodoo leaky.cu", 2, "Voodoo"},
		{"gpunb exec leaky.cu -o", 2, "-o needs a value"},
		{"gpunb exec --help", 0, "--timeout"},
		{`make NVCC="gpunb nvcc" && ./app`, 0, "\n42\n"},
		{"gpunb check app", 0, "Clean"},
		{"cat user.d", 0, "twice.h"},
		{"gpunb nvcc leaky.cu -run -run-args 9", 9, "1 arguments"},
		{"gpunb nvcc leaky.cu -o leaky.cu || grep -c pause leaky.cu", 0, "would be lost\n1\n"},
		{"gpunb nvcc --version", 0, "release 1"},
	} {
		cmd := exec.Command("sh", "-c", c.line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+dir+":"+os.Getenv("PATH"))
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(string(out), c.want) {
			t.Errorf("%s: want status %d and %q, got %v and\n%s", c.line, c.status, c.want, cmd.ProcessState, out)
		}
	}
}

func TestACellCanBeAProgram(t *testing.T) {
	nb := nbtest.Run(t, nbtest.Write(t, "%%script gpunb exec -\n"+leaky))
	if got := nb.Cells[0].Text(); strings.TrimPrefix(got, "==> building gpunb for the GPU\n") != "0 arguments\n" {
		t.Errorf("the cell shows %q", got)
	}
}
