package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

//go:embed *.py
var scripts embed.FS

// args are the keyword arguments of a Python function.
type args map[string]any

// peer returns the contender that a Python function, named as in
// "cpu_peers.torch_add", makes. The function returns a serve.Entry.
func peer(function string, with args) contender {
	return func(py *python) (entry, error) {
		opened, err := py.ask(request{Do: "open", Function: function, Args: with})
		if err != nil {
			return entry{}, fmt.Errorf("%s: %w", function, err)
		}
		return entry{
			name:     opened.Name,
			checksum: opened.Checksum,
			turn: func() ([]float64, error) {
				r, err := py.ask(request{Do: "turn", Handle: opened.Handle})
				return r.Seconds, err
			},
			free: func() {
				// If Python has gone, so has the memory.
				_, _ = py.ask(request{Do: "free", Handle: opened.Handle})
			},
		}, nil
	}
}

type request struct {
	Do       string `json:"do"`
	Function string `json:"function,omitempty"`
	Args     args   `json:"args,omitempty"`
	Handle   int    `json:"handle"`
}

type reply struct {
	Error    string
	Handle   int
	Name     string
	Checksum float64
	Seconds  []float64
}

// A python is one process of serve.py, started at the first request.
type python struct {
	program string
	stderr  io.Writer

	dir     string
	cmd     *exec.Cmd
	stdin   io.WriteCloser
	replies *json.Decoder
}

func (py *python) start() (err error) {
	if py.dir, err = os.MkdirTemp("", "peers"); err != nil {
		return err
	}
	if err := os.CopyFS(py.dir, scripts); err != nil {
		return err
	}
	cmd := exec.Command(py.program, filepath.Join(py.dir, "serve.py"))
	cmd.Stderr, cmd.Env = py.stderr, os.Environ()
	for _, library := range []string{"OMP", "MKL", "OPENBLAS"} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, runtime.GOMAXPROCS(0)))
	}
	if py.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; name an interpreter with -python", err)
	}
	py.cmd, py.replies = cmd, json.NewDecoder(stdout)
	return nil
}

func (py *python) ask(q request) (r reply, err error) {
	if py.cmd == nil {
		if err := py.start(); err != nil {
			py.stop()
			return r, err
		}
	}
	if err = json.NewEncoder(py.stdin).Encode(q); err == nil {
		err = py.replies.Decode(&r)
	}
	if err != nil {
		py.stop()
		return r, fmt.Errorf("%s stopped answering: %w", py.program, err)
	}
	if r.Error != "" {
		return r, errors.New(r.Error)
	}
	return r, nil
}

// stop ends the process, whose own complaints have already gone to stderr.
func (py *python) stop() {
	if py.cmd != nil {
		_ = py.stdin.Close()
		_ = py.cmd.Wait()
	}
	_ = os.RemoveAll(py.dir)
	py.cmd, py.dir = nil, ""
}
