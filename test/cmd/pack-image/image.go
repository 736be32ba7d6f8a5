package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// newIndex returns an index with an image for each ARCH=PATH.
func newIndex(binaries []string, labels map[string]string) (v1.ImageIndex, error) {
	index, isIndex := mutate.Annotations(empty.Index, labels).(v1.ImageIndex)
	if !isIndex {
		return nil, errors.New("annotating the index did not return an index")
	}

	for _, binary := range binaries {
		arch, path, _ := strings.Cut(binary, "=")
		platform := v1.Platform{OS: "linux", Architecture: arch}
		image, err := newImage(path, platform, labels)
		if err != nil {
			return nil, fmt.Errorf("building the image for %s: %w", arch, err)
		}

		index = mutate.AppendManifests(index, mutate.IndexAddendum{
			Add:        image,
			Descriptor: v1.Descriptor{Platform: &platform},
		})
	}
	return index, nil
}

// newImage returns the image that images/binary.Containerfile would build.
func newImage(binary string, platform v1.Platform, labels map[string]string) (v1.Image, error) {
	image := mutate.MediaType(empty.Image, types.OCIManifestSchema1)
	image = mutate.ConfigMediaType(image, types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       "65532:65532",
			Entrypoint: []string{"/" + filepath.Base(binary)},
			Labels:     labels,
		},
	})
	if err != nil {
		return nil, fmt.Errorf("setting the configuration: %w", err)
	}

	layer, err := newLayer(binary)
	if err != nil {
		return nil, err
	}

	image, err = mutate.AppendLayers(image, layer)
	if err != nil {
		return nil, fmt.Errorf("adding the layer: %w", err)
	}
	return image, nil
}

// newLayer returns a layer with one executable file at its root.
func newLayer(binary string) (v1.Layer, error) {
	content, err := tarFiles(os.DirFS(filepath.Dir(binary)), []string{filepath.Base(binary)}, 0o755)
	if err != nil {
		return nil, err
	}

	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil }
	layer, err := tarball.LayerFromOpener(open,
		tarball.WithMediaType(types.OCILayer),
		tarball.WithCompressionLevel(gzip.DefaultCompression),
		tarball.WithCompressedCaching,
	)
	if err != nil {
		return nil, fmt.Errorf("compressing %s: %w", binary, err)
	}
	return layer, nil
}
