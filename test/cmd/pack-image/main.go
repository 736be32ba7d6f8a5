// Command pack-image writes an OCI archive of an image that holds one static binary, for several architectures.
// It needs no container engine, and the same binaries always give the same bytes.
//
// Start with pack. image.go builds the image, and archive.go writes it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

const usage = "usage: pack-image -reference NAME:TAG -output FILE ARCH=BINARY [ARCH=BINARY ...]"

type options struct {
	reference string
	source    string
	revision  string
	output    string
	// binaries each have the form ARCH=PATH.
	binaries []string
}

func main() {
	var opts options
	flag.StringVar(&opts.reference, "reference", "", "the image's name and tag")
	flag.StringVar(&opts.source, "source", "", "the URL of its source")
	flag.StringVar(&opts.revision, "revision", "", "the commit of its source")
	flag.StringVar(&opts.output, "output", "", "the archive to write")
	flag.Parse()
	opts.binaries = flag.Args()

	if err := pack(opts); err != nil {
		fmt.Fprintln(os.Stderr, "pack-image:", err)
		os.Exit(1)
	}
}

func pack(opts options) error {
	colon := strings.LastIndex(opts.reference, ":")
	if colon < 0 || opts.output == "" || len(opts.binaries) == 0 {
		return errors.New(usage)
	}
	tag := opts.reference[colon+1:]

	index, err := newIndex(opts.binaries, map[string]string{
		"org.opencontainers.image.version":  tag,
		"org.opencontainers.image.source":   opts.source,
		"org.opencontainers.image.revision": opts.revision,
	})
	if err != nil {
		return err
	}

	return writeArchive(opts.output, index, map[string]string{
		"org.opencontainers.image.ref.name": tag,
		// The image gets this name when the archive is imported.
		"io.containerd.image.name": opts.reference,
	})
}
