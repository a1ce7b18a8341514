//go:build !amd64

package kernel

func assemblyPaths() []*Path { return nil }
