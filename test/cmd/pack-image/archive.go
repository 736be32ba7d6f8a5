package main

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io/fs"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// writeArchive writes an OCI image layout with one entry, as a tar file. go-containerregistry writes that
// layout only to a folder, and its own tar format cannot hold several architectures under one name.
func writeArchive(output string, index v1.ImageIndex, annotations map[string]string) error {
	folder, err := os.MkdirTemp("", "pack-image")
	if err != nil {
		return fmt.Errorf("creating a folder for the layout: %w", err)
	}
	defer os.RemoveAll(folder)

	imageLayout, err := layout.Write(folder, empty.Index)
	if err != nil {
		return fmt.Errorf("creating the layout: %w", err)
	}
	if err := imageLayout.AppendIndex(index, layout.WithAnnotations(annotations)); err != nil {
		return fmt.Errorf("adding the image to the layout: %w", err)
	}

	files := os.DirFS(folder)
	blobs, err := fs.Glob(files, "blobs/*/*")
	if err != nil {
		return fmt.Errorf("listing the blobs: %w", err)
	}

	archive, err := tarFiles(files, append(blobs, "index.json", "oci-layout"), 0o644)
	if err != nil {
		return err
	}
	if err := os.WriteFile(output, archive, 0o644); err != nil {
		return fmt.Errorf("writing the archive: %w", err)
	}
	return nil
}

// tarFiles returns a tar of some files. Unlike tar.Writer.AddFS, it leaves out their times and owners,
// which would differ from build to build.
func tarFiles(files fs.FS, names []string, mode int64) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}

		if err := writer.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
			return nil, fmt.Errorf("writing the tar header of %s: %w", name, err)
		}
		if _, err := writer.Write(content); err != nil {
			return nil, fmt.Errorf("adding %s to the tar: %w", name, err)
		}
	}

	if err := writer.Close(); err != nil {
		return nil, fmt.Errorf("finishing the tar: %w", err)
	}
	return archive.Bytes(), nil
}
