// Package identity is the controller's client for Keystone, OpenStack's identity service. It knows
// nothing about Kubernetes.
//
// Start at [Open], which logs in and returns a [Session]. The session's methods are grouped by file:
//
//   - catalog.go and plan.go keep a cloud's own services in the service catalog.
//   - accounts.go creates the users with which those services log in.
//   - health.go checks a service's API with the session's token.
//   - services.go, endpoints.go and credentials.go manage single objects that users register. Each is
//     looked up by its recorded ID and also by its name, so that a lost ID leads to no duplicate.
//
// The methods write only what is missing or different, so they can be called again and again. A
// failed request is returned as an [Error].
package identity
