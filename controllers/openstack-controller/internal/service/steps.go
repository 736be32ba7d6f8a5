package service

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Step is a command that has to succeed once for each image and database.
type Step struct {
	Name    string
	Command []string
	Env     []corev1.EnvVar
	// Input is whatever else makes it run again when it changes.
	Input string
	// When is no part of the digest by which status knows a step.
	When Phase `json:"-"`
}

// Phase says when a step runs.
type Phase int

const (
	// Always is before the pods start or roll.
	Always Phase = iota
	// Install is Always except in an upgrade, whose own steps do the same in parts.
	Install
	// BeforeRollout is in an upgrade, while the old pods serve.
	BeforeRollout
	// AfterRollout is in an upgrade, once no old pod is left.
	AfterRollout
)

// StepsOf returns the steps of some phases, in order.
func (s *Service) StepsOf(c Context, phases ...Phase) []Step {
	if s.Steps == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Steps(c)), func(step Step) bool { return !slices.Contains(phases, step.When) })
}

func steps(fixed ...Step) func(Context) []Step { return func(Context) []Step { return fixed } }

// UpgradeCheck is the one step that changes nothing.
const UpgradeCheck = "upgrade-check"

// upgradeCheck passes on status 1, which stands for warnings.
func upgradeCheck(program ...string) Step {
	const tolerant = `"$@" upgrade check || { status=$?; [ $status = 1 ] || exit $status; }`
	return Step{Name: UpgradeCheck, Command: append([]string{"sh", "-c", tolerant, "sh"}, program...), When: BeforeRollout}
}
