package agent

import (
	"os"
	"path/filepath"
	"strings"
)

const loadModule = "loadmodule"

// moduleDirs are where the entry points of the official Redis image and of Valkey's bundle find
// their modules. The agent runs in place of those entry points. Tests change it.
var moduleDirs = []string{"/usr/local/lib/redis/modules", "/usr/lib/valkey"}

// bundledModules returns the image's modules, except the one that the value of loadmodule names.
// A server that loads a module twice does not start.
func bundledModules(loadModuleValue string) []string {
	named := ""
	if words := strings.Fields(loadModuleValue); len(words) > 0 {
		named = filepath.Base(words[0])
	}

	var modules []string
	for _, dir := range moduleDirs {
		paths, _ := filepath.Glob(filepath.Join(dir, "*.so")) // The pattern is well formed.
		for _, path := range paths {
			if isLoadable(path) && filepath.Base(path) != named {
				modules = append(modules, path)
			}
		}
	}
	return modules
}

// isLoadable checks the execute bit too, because the server does.
func isLoadable(path string) bool {
	file, err := os.Stat(path)
	return err == nil && file.Mode().IsRegular() && file.Size() > 0 && file.Mode()&0o111 != 0
}
