package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Step is a command that must succeed once for each image and database, such as a schema migration.
//
// Status records a finished step by a digest of its JSON form. Renaming, reordering or adding a field
// that is encoded would run every step of every cloud again.
type Step struct {
	Name    string
	Command []string
	Env     []corev1.EnvVar
	// Input is any other value whose change must run the step again.
	Input string

	When Phase `json:"-"`
	// ReadOnly says that the step does not change the database, so backups can go on meanwhile.
	ReadOnly bool `json:"-"`
}

// Phase says when a step runs.
type Phase int

const (
	// Always is before the pods start or are replaced, in an installation and in an upgrade.
	Always Phase = iota
	// Install is like Always, but not in an upgrade, which has steps that do the same work in parts.
	Install
	// BeforeRollout is in an upgrade, while the old pods still serve.
	BeforeRollout
	// AfterRollout is in an upgrade, once no old pod is left.
	AfterRollout
)

// StepsOf returns the steps that belong to one of phases, in the order of Steps.
func (s *Service) StepsOf(c Context, phases ...Phase) []Step {
	if s.Steps == nil {
		return nil
	}

	var found []Step
	for _, step := range s.Steps(c) {
		if slices.Contains(phases, step.When) {
			found = append(found, step)
		}
	}
	return found
}

// steps is a Service.Steps that does not depend on the Context.
func steps(fixed ...Step) func(Context) []Step {
	return func(Context) []Step { return fixed }
}

// upgradeCheck runs "<program> upgrade check". It accepts exit status 1, which stands for warnings.
func upgradeCheck(program ...string) Step {
	const script = `"$@" upgrade check || { status=$?; [ $status = 1 ] || exit $status; }`
	return Step{
		Name:     "upgrade-check",
		Command:  append([]string{"sh", "-c", script, "sh"}, program...),
		When:     BeforeRollout,
		ReadOnly: true,
	}
}
