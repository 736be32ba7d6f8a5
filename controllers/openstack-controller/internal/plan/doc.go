// Package plan decides what a pass over a cloud does. It makes no request and reads no clock: the spec
// and what was observed go in, and objects, actions, what must not be pruned and conditions come out.
// Package cloud does the observing, and carries the plans out.
//
// A cloud is one OpenStack resource, and a service is one of its parts, such as Keystone. A "step" is always a
// command of a service that runs in a Job, such as a schema migration (service.Step, and steps in the status).
// The parts of a rollout are "actions", and running a step is one of them. The predecessor is
// openstack-operator. docs/glossary.md has the other terms.
//
// Some facts can only be observed after an earlier plan was applied. A database, for example, can only
// be inspected once its server runs. So there is one plan for each stage of a pass:
//
//   - [DatabaseServer]: the built-in MariaDB.
//   - [Ledger]: which databases and claims must not turn out empty.
//   - [Restore]: whether a database is loaded from a backup.
//   - [Prepare]: what a service's pods need.
//   - [Rollout]: its migrations and workloads, in order.
//   - [Backup]: the backups of a database.
//
// Start at [Service], the input of most of them, and then read rollout.go. [Preview] calls the same
// functions for a cloud of which nothing exists yet, which is what the render command prints.
//
// An error in a plan is not a failure to plan. It comes from reconciler.Wait or reconciler.Stall, and
// says why the pass cannot go further.
package plan
