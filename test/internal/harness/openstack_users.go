package harness

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
)

// UserPassword is the password of the users that Project makes.
const UserPassword = "not-a-secret"

// Project makes a project, with the users <name>-member and <name>-reader who have only that role in it.
// It returns a shell for each. s has to be the admin's.
func (s Shell) Project(name string) (member, reader Shell) {
	GinkgoHelper()
	s.Run(`python3 -c 'import openstack, sys
name, password = sys.argv[1:]
cloud = openstack.connect()
project = cloud.get_project(name) or cloud.create_project(name, domain_id="default")
for role in ("member", "reader"):
    user = f"{name}-{role}"
    if not cloud.get_user(user):
        cloud.create_user(user, password=password, domain_id="default")
    cloud.grant_role(role, user=user, project=project.id)' "$@"`, name, UserPassword)

	as := func(role string) Shell {
		s.Env = fmt.Sprintf("OS_PROJECT_NAME=%s OS_USERNAME=%[1]s-%s OS_PASSWORD=%s", name, role, UserPassword)
		return s
	}
	return as("member"), as("reader")
}

// Refused runs a script that has to fail, and returns all that it printed.
func (s Shell) Refused(script string, args ...string) string {
	GinkgoHelper()
	return s.Run("if ("+script+") 2>&1; then exit 1; fi", args...)
}
