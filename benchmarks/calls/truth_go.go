// Prints a truth file from go/types, for the module in the current folder. Its dependencies must be downloadable.
//
//	go build -o truth truth_go.go && cd CHECKOUT && .../truth OWNER/NAME > truth.json
package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

type listed struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	DepOnly                 bool
}

// Packages of the module are checked from source, so that one function is one object. The rest come compiled.
type imports struct {
	own      map[string]*types.Package
	compiled types.Importer
}

func (i imports) Import(path string) (*types.Package, error) {
	if found, ok := i.own[path]; ok {
		return found, nil
	}
	return i.compiled.Import(path)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	output, err := exec.Command("go", "list", "-e", "-deps", "-export", "-json", "./...").Output()
	check(err)
	set, exports := token.NewFileSet(), map[string]string{}
	open := func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) }
	known := imports{map[string]*types.Package{}, importer.ForCompiler(set, "gc", open)}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	var files []*ast.File
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var one listed
		check(decoder.Decode(&one))
		exports[one.ImportPath] = one.Export
		if one.DepOnly {
			continue
		}
		first := len(files)
		for _, name := range one.GoFiles {
			file, err := parser.ParseFile(set, filepath.Join(one.Dir, name), nil, 0)
			check(err)
			files = append(files, file)
		}
		config := types.Config{Importer: known, Error: func(error) {}}
		known.own[one.ImportPath], _ = config.Check(one.ImportPath, set, files[first:], info)
	}

	root, _ := os.Getwd()
	functions, numbers, bodies := [][]any{}, map[*types.Func]int{}, []ast.Node{}
	add := func(name *ast.Ident, node ast.Node) {
		start := set.Position(node.Pos())
		path, _ := filepath.Rel(root, start.Filename)
		if function, ok := info.Defs[name].(*types.Func); ok {
			numbers[function] = len(functions)
			functions = append(functions, []any{path, name.Name, start.Line, set.Position(node.End()).Line})
			bodies = append(bodies, node)
		}
	}
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			if function, ok := node.(*ast.FuncDecl); ok {
				add(function.Name, function)
			} else if field, ok := node.(*ast.Field); ok && len(field.Names) == 1 {
				add(field.Names[0], field) // An interface's method.
			}
			return true
		})
	}

	judged, edges, allowed := []int{}, [][2]int{}, [][2]int{}
	for caller, body := range bodies {
		isKnown := true
		ast.Inspect(body, func(node ast.Node) bool {
			call, ok := node.(*ast.CallExpr)
			if !ok || calledName(call.Fun) == nil {
				return true
			}
			object := info.Uses[calledName(call.Fun)]
			isKnown = isKnown && object != nil
			if callee, ok := object.(*types.Func); ok {
				if number, ok := numbers[callee.Origin()]; ok {
					edges = append(edges, [2]int{caller, number})
				}
				for other, number := range numbers {
					if implements(other, callee) {
						allowed = append(allowed, [2]int{caller, number})
					}
				}
			}
			return true
		})
		if isKnown {
			judged = append(judged, caller)
		}
	}
	check(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"repo": os.Args[1], "language": "go", "functions": functions, "judged": judged, "edges": edges,
		"allowed": allowed, "signatures": []int{},
	}))
}

func calledName(callee ast.Expr) *ast.Ident {
	switch callee := ast.Unparen(callee).(type) {
	case *ast.Ident:
		return callee
	case *ast.SelectorExpr:
		return callee.Sel
	case *ast.IndexExpr:
		return calledName(callee.X)
	case *ast.IndexListExpr:
		return calledName(callee.X)
	}
	return nil
}

func implements(method, required *types.Func) bool {
	own, wanted := method.Signature().Recv(), required.Signature().Recv()
	if method.Name() != required.Name() || own == nil || wanted == nil {
		return false
	}
	contract, ok := wanted.Type().Underlying().(*types.Interface)
	return ok && (types.Implements(own.Type(), contract) || types.Implements(types.NewPointer(own.Type()), contract))
}
