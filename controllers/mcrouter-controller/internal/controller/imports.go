package controller

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/flotilla/flotilla/libs/apis/common"
	"github.com/flotilla/flotilla/libs/kit/reconciler"
)

// importableFiles are the keys of the ConfigMap that spec.importConfigMap names.
type importableFiles corev1.ConfigMap

// readImportableFiles returns no files if the spec names no ConfigMap.
func (s *scope) readImportableFiles(ctx context.Context) (*importableFiles, error) {
	name := s.router.Spec.ImportConfigMap
	if name == "" {
		return &importableFiles{}, nil
	}
	s.pass.RequeueAfter(requeueUnwatched)

	var configMap corev1.ConfigMap
	err := s.pass.Reader().Get(ctx, client.ObjectKey{Namespace: s.router.Namespace, Name: name}, &configMap)
	if apierrors.IsNotFound(err) {
		// Taking that for no files would give each @import its default.
		message := fmt.Sprintf("spec.importConfigMap names %q, which does not exist; create it, or correct the name", name)
		return nil, reconciler.Stall(common.ReasonInvalidSpec, message)
	}
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", name, err)
	}
	return (*importableFiles)(&configMap), nil
}

func (f *importableFiles) read(name string) (text string, found bool, err error) {
	if _, isBinary := f.BinaryData[name]; isBinary {
		return "", false, errors.New("the ConfigMap has it under binaryData; save it as UTF-8")
	}
	text, found = f.Data[name]
	return text, found, nil
}
