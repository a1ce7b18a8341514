//go:build !cuda

package cuda

import "testing"

func TestConformance(t *testing.T) { t.Skip("needs a GPU, and -tags cuda") }
