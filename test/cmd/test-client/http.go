package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// sinkHTTP serves HTTP, and prints the path and body of every request. It stands in for receivers such as Sentry.
func sinkHTTP(ctx context.Context, address string) error {
	server := &http.Server{Addr: address, ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(printRequest)}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	if err := server.ListenAndServe(); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("serving HTTP: %w", err)
	}
	return nil
}

func printRequest(writer http.ResponseWriter, request *http.Request) {
	body, err := readBody(request)
	if err != nil {
		http.Error(writer, err.Error(), http.StatusBadRequest)
	}
	fmt.Printf("%s %s\n", request.URL.Path, body)
}

func readBody(request *http.Request) ([]byte, error) {
	var reader io.Reader = request.Body
	if request.Header.Get("Content-Encoding") == "gzip" {
		decompressed, err := gzip.NewReader(request.Body)
		if err != nil {
			return nil, fmt.Errorf("decompressing the body: %w", err)
		}
		reader = decompressed
	}

	body, err := io.ReadAll(reader)
	if err != nil {
		return body, fmt.Errorf("reading the body: %w", err)
	}
	return body, nil
}
