//go:build !linux

package main

import (
	"fmt"
	"os"
)

func main() {
	fmt.Fprintln(os.Stderr, `gpunb: notebooks need Linux, for NVIDIA's compiler and for GoNB.
  On macOS, build and run the container: see "Container" in docs/deployment.md.
  On Windows, run gpunb inside WSL 2 ("wsl --install"), or use the container.`)
	os.Exit(1)
}
