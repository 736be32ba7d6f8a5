package service

import (
	"embed"
	"path"
	"strings"
)

// What a service's packages cannot be configured to do is added by small Python modules. They are mounted, and
// not built into the images, since a cloud keeps the images that it started with.
//
//go:embed python/*.py
var python embed.FS

const (
	// PythonFolder is where the pods have the modules.
	PythonFolder = "/etc/flotilla/python"
	// PythonHook is the file that has Python load the service's patches as it starts.
	PythonHook = "flotilla.pth"
)

// PythonFiles returns the modules that the service's pods get, with PythonHook, or nil if they need none.
func (s *Service) PythonFiles() map[string]string {
	var patches []string
	if s.Needs.Cache {
		patches = append(patches, "flotilla_cache")
	}
	if s.Needs.Broker != "" || s.Needs.Notifications {
		patches = append(patches, "flotilla_queues")
	}
	patches = append(patches, s.Patches...)
	if len(patches) == 0 {
		return nil
	}

	files := map[string]string{PythonHook: PythonFolder + "\nimport " + strings.Join(patches, ", ") + "\n"}
	for _, modules := range [][]string{{"flotilla_patch", "flotilla_tls"}, patches, s.Programs} {
		for _, module := range modules {
			// The names are constants, and a test reads every one.
			text, _ := python.ReadFile(path.Join("python", module+".py"))
			files[module+".py"] = string(text)
		}
	}
	return files
}
