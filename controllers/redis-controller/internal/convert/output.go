package convert

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/flotilla/flotilla/libs/apis/redis/v1beta1"
)

// manifest is a RedisCluster as it is printed. It differs only in the claim template, because a
// PersistentVolumeClaim prints its empty status and metadata.
type manifest struct {
	metav1.TypeMeta `json:",inline"`

	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		v1beta1.RedisClusterSpec

		Storage struct {
			v1beta1.Storage

			PersistentVolumeClaim printedClaim `json:"persistentVolumeClaim,omitzero"`
		} `json:"storage"`
	} `json:"spec"`
}

type printedClaim struct {
	Metadata metav1.ObjectMeta                `json:"metadata,omitzero"`
	Spec     corev1.PersistentVolumeClaimSpec `json:"spec,omitzero"`
}

func manifestOf(cluster v1beta1.RedisCluster) manifest {
	m := manifest{Metadata: cluster.ObjectMeta}
	m.APIVersion = v1beta1.GroupVersion.String()
	m.Kind = "RedisCluster"
	m.Spec.RedisClusterSpec = cluster.Spec
	m.Spec.Storage.Storage = cluster.Spec.Storage
	if claim := cluster.Spec.Storage.PersistentVolumeClaim; claim != nil {
		m.Spec.Storage.PersistentVolumeClaim = printedClaim{Metadata: claim.ObjectMeta, Spec: claim.Spec}
	}
	return m
}

func writeClusters(stdout io.Writer, conversions []*conversion) error {
	var documents []string
	for _, c := range conversions {
		document, err := yaml.Marshal(manifestOf(c.cluster))
		if err != nil {
			return fmt.Errorf("%s: encoding its RedisCluster: %w", c.title, err)
		}
		documents = append(documents, string(document))
	}

	if _, err := io.WriteString(stdout, strings.Join(documents, "---\n")); err != nil {
		return fmt.Errorf("writing its RedisClusters: %w", err)
	}
	return nil
}

func writeNotes(stderr io.Writer, c *conversion) {
	for _, n := range c.notes {
		fmt.Fprintf(stderr, "%s: %s: %s\n", c.title, printable(n.path), n.text)
	}

	if len(c.cluster.Spec.Services.Aliases) > 0 {
		fmt.Fprintf(stderr, "%s: to let the cluster take over these Services at the cut-over, run:\n  %s\n",
			c.title, consentCommand(c.cluster))
	}
}

func consentCommand(cluster v1beta1.RedisCluster) string {
	words := []string{"kubectl", "annotate", "service"}
	for _, alias := range cluster.Spec.Services.Aliases {
		words = append(words, alias.Name)
	}
	words = append(words, v1beta1.TakeoverAnnotation+"="+cluster.Name)
	if cluster.Namespace != "" {
		words = append(words, "--namespace", cluster.Namespace)
	}
	return strings.Join(words, " ")
}

// printable quotes a name from the file if it would break its line.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
