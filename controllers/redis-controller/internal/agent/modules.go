package agent

import (
	"os"
	"path/filepath"
	"strings"
)

const loadModule = "loadmodule"

// moduleFolders are where the entry points of the official Redis image and of Valkey's bundle find
// their modules. The agent runs in their place.
var moduleFolders = []string{"/usr/local/lib/redis/modules", "/usr/lib/valkey"}

// bundledModules returns the image's modules, but for the one that the setting loadmodule names:
// a server that loads a module twice does not start.
func bundledModules(setting string) (modules []string) {
	named := ""
	if words := strings.Fields(setting); len(words) > 0 {
		named = filepath.Base(words[0])
	}
	for _, folder := range moduleFolders {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.so")) // The pattern is well formed.
		for _, path := range paths {
			file, err := os.Stat(path)
			// A server loads only what is executable.
			loadable := err == nil && file.Mode().IsRegular() && file.Size() > 0 && file.Mode()&0o111 != 0
			if loadable && filepath.Base(path) != named {
				modules = append(modules, path)
			}
		}
	}
	return modules
}
