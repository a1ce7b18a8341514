package toolkit

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestSourceHoldsEveryPackage(t *testing.T) {
	found := 0
	err := filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() {
			nested, _ := filepath.Glob(filepath.Join(path, "go.mod"))
			if path != "." && (nested != nil || strings.HasPrefix(d.Name(), ".") || d.Name() == "testdata" || path == "bench") {
				return fs.SkipDir
			}
		} else if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			found++
			if _, err := fs.Stat(Source(), filepath.ToSlash(path)); err != nil {
				t.Errorf("%s is not embedded: add its folder to the list in source.go", path)
			}
		}
		return nil
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d files: %v", found, err)
	}
}
