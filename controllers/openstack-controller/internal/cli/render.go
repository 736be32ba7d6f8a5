package cli

import (
	"bytes"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/build"
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/plan"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/app"
)

// printObjects prints the plan for a new cloud as YAML. It prints nothing if an object cannot be encoded.
func printObjects(out io.Writer, cloud *v1alpha1.OpenStack) error {
	scheme, err := app.App{AddToScheme: v1alpha1.AddToScheme}.Scheme()
	if err != nil {
		return err
	}

	var text bytes.Buffer
	for _, object := range plan.Preview(cloud) {
		manifest, err := manifestOf(object, scheme)
		if err != nil {
			return fmt.Errorf("rendering %s: %w", object.GetName(), err)
		}
		text.WriteString("---\n")
		text.Write(manifest)
	}

	if _, err := text.WriteTo(out); err != nil {
		return fmt.Errorf("writing the objects: %w", err)
	}
	return nil
}

// manifestOf returns an object as a person would write it: with its kind, readable Secrets, and no status.
func manifestOf(object client.Object, scheme *runtime.Scheme) ([]byte, error) {
	kind, err := apiutil.GVKForObject(object, scheme)
	if err != nil {
		return nil, fmt.Errorf("looking up its kind: %w", err)
	}
	object.GetObjectKind().SetGroupVersionKind(kind)

	if secret, isSecret := object.(*corev1.Secret); isSecret {
		secret.StringData = build.Entries(secret)
		secret.Data = nil
	}

	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, fmt.Errorf("converting it: %w", err)
	}
	delete(content, "status")

	manifest, err := yaml.Marshal(content)
	if err != nil {
		return nil, fmt.Errorf("encoding it: %w", err)
	}
	return manifest, nil
}
