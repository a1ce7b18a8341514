package kernel

func assemblyPaths() []*Path { return nil }
