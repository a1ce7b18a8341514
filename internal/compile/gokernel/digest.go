package gokernel

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"hash/fnv"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gpunb/toolkit/internal/cell"
	"github.com/gpunb/toolkit/internal/compile/source"
)

// CellDigest identifies the Go that the running cell does. It is empty outside a notebook, and on any goroutine but the first.
func CellDigest() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := cell.Running(); more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.Function == "main.main" {
			if text, err := os.ReadFile(f.File); err == nil {
				return digest(string(text))
			}
		}
	}
	return ""
}

// digest hashes main and what it needs, in any order and layout. It leaves out comments, those in strings too,
// and the sources of kernels, for which each launch has its own hash.
func digest(text string) string {
	all, named := Declarations(ungrouped(text)), map[string]bool{}
	var parts []string
	// A later cell may add methods to a type, so a method counts only once its name is seen.
	for known := -1; known < len(named); {
		known, parts = len(named), nil
		candidates := slices.DeleteFunc(slices.Clone(all), func(d Declaration) bool {
			_, method, is := strings.Cut(strings.Join(d.Names, ""), ".")
			return is && !named[method]
		})
		for _, d := range needed(candidates, func(_ *Declaration, name string) bool { return name == "main" }) {
			words := essence(d.Text)
			for _, word := range words {
				named[word] = true
			}
			parts = append(parts, fmt.Sprint(words))
		}
	}
	slices.Sort(parts)
	h := fnv.New64a()
	h.Write(fmt.Append(nil, parts))
	return fmt.Sprintf("%016x", h.Sum64())
}

// essence returns the words of a declaration that count.
func essence(text string) (words []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	for _, tok, lit := s.Scan(); tok != token.EOF; _, tok, lit = s.Scan() {
		switch {
		case tok == token.SEMICOLON, tok == token.COMMA: // which come and go with line breaks
		case tok == token.STRING:
			value, _ := strconv.Unquote(lit) // the cell has compiled
			if inside := source.Tokens(value); !slices.Contains(inside, "__global__") {
				words = append(words, strings.Join(inside, " "))
			}
		case tok.IsLiteral():
			words = append(words, lit)
		default:
			words = append(words, tok.String())
		}
	}
	return words
}

// ungrouped gives each variable a declaration of its own, since GoNB puts those of all cells into one.
func ungrouped(text string) string {
	fset := token.NewFileSet()
	f, err := parser.ParseFile(fset, "", text, parser.SkipObjectResolution)
	if err != nil {
		return text
	}
	var b strings.Builder
	write := func(keyword string, n ast.Node) {
		fmt.Fprintln(&b, keyword, text[fset.PositionFor(n.Pos(), false).Offset:fset.PositionFor(n.End(), false).Offset])
	}
	for _, decl := range f.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.VAR {
			for _, spec := range group.Specs {
				write("var", spec)
			}
		} else {
			write("", decl)
		}
	}
	return b.String()
}
