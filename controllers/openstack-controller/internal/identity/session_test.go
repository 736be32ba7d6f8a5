package identity_test

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/identity"
)

var _ = Describe("A session", func() {
	var (
		keystone *stubKeystone
		session  *identity.Session
	)

	BeforeEach(func() {
		keystone, session = openSession()
	})

	It("describes a failed request without its body", func() {
		keystone.answer("GET /v1/project-id", http.StatusBadGateway, "request 1234 failed")
		err := session.CheckAPI(ctx, keystone.url+"/v1/$(project_id)s")
		Expect(err).To(Equal(identity.Error("answers GET " + keystone.url + "/v1/project-id with status 502")))

		keystone.answer("GET /services", http.StatusUnauthorized, "")
		Expect(session.SyncCatalog(ctx, "here", nil)).To(Equal(identity.ErrRefused))
	})

	It("lists the processes that are up, and says whose host has a hypervisor", func() {
		keystone.list("/agents", "agents",
			`{"binary": "dhcp", "host": "a", "alive": true}`,
			`{"binary": "dhcp", "host": "b", "alive": false}`)
		keystone.list("/os-services", "services",
			`{"binary": "nova-compute", "host": "a", "state": "up"}`,
			`{"binary": "nova-compute", "host": "b", "state": "up"}`,
			`{"binary": "nova-conductor", "host": "c", "state": "down"}`)
		keystone.list("/os-hypervisors", "hypervisors", `{"service": {"host": "a"}}`)

		paths := []string{"/agents", "/os-services", "/os-hypervisors"}
		Expect(session.LiveProcesses(ctx, keystone.url, paths)).To(ConsistOf(
			identity.Process{Binary: "dhcp", Host: "a", Alive: true, HasHypervisor: true},
			identity.Process{Binary: "nova-compute", Host: "a", State: "up", HasHypervisor: true},
			identity.Process{Binary: "nova-compute", Host: "b", State: "up"},
		))
	})

	It("creates, adopts, updates and deletes in the catalog", func() {
		keystone.list("/services", "services",
			`{"id": "s1", "name": "image", "type": "image"}`,
			`{"id": "s2", "name": "heat", "type": "orchestration", "description": "Managed by Flotilla"}`)
		keystone.list("/endpoints", "endpoints",
			`{"id": "e1", "service_id": "s1", "region": "here", "interface": "public", "url": "old"}`,
			`{"id": "e2", "service_id": "s1", "region": "here", "interface": "public", "url": "old"}`)
		keystone.answer("PATCH /services/s1", http.StatusOK, "{}")
		keystone.answer("PATCH /endpoints/e1", http.StatusAccepted, "{}")
		keystone.answer("DELETE /endpoints/e2", http.StatusNoContent, "")
		keystone.answer("POST /services", http.StatusCreated, `{"service": {"id": "s3"}}`)
		keystone.answer("POST /endpoints", http.StatusCreated, "{}")
		keystone.answer("DELETE /services/s2", http.StatusNoContent, "")

		urls := map[string]string{"public": "new"}
		wanted := []identity.Listing{{Name: "image", Type: "image", URLs: urls}, {Name: "dns", Type: "dns", URLs: urls}}
		Expect(session.SyncCatalog(ctx, "here", wanted)).To(Succeed())

		Expect(keystone.written()).To(HaveExactElements(
			`PATCH /services/s1 {"service":{"description":"Managed by Flotilla","type":"image"}}`,
			`PATCH /endpoints/e1 {"endpoint":{"url":"new"}}`,
			`DELETE /endpoints/e2`,
			`POST /services {"service":{"description":"Managed by Flotilla","name":"dns","type":"dns"}}`,
			`POST /endpoints {"endpoint":`+
				`{"interface":"public","name":"dns","region":"here","service_id":"s3","url":"new"}}`,
			`DELETE /services/s2`,
		))
	})

	Describe("ensuring an account", func() {
		It("creates all that is missing, and assigns only the account's own roles", func() {
			keystone.list("/domains", "domains")
			keystone.list("/users", "users")
			keystone.list("/domains/d/users/u/roles", "roles")
			keystone.list("/roles", "roles")
			keystone.answer("POST /domains", http.StatusCreated, `{"domain": {"id": "d"}}`)
			keystone.answer("POST /users", http.StatusCreated, `{"user": {"id": "u"}}`)
			keystone.answer("POST /roles", http.StatusCreated, `{"role": {"id": "r"}}`)
			keystone.answer("PUT /domains/d/users/u/roles/r", http.StatusNoContent, "")

			Expect(session.EnsureAccount(ctx, identity.Account{
				Name:       "heat_admin",
				Password:   "words",
				Domain:     "heat",
				Roles:      []string{"admin"},
				OtherRoles: []string{"stack_user"},
			})).To(Succeed())

			Expect(keystone.written()).To(ConsistOf(
				HavePrefix("POST /domains"),
				MatchRegexp(`^POST /users .*"domain_id":"d".*"ignore_password_expiry":true.*"password":"words"`),
				`POST /roles {"role":{"name":"admin"}}`,
				`PUT /domains/d/users/u/roles/r`,
				`POST /roles {"role":{"name":"stack_user"}}`,
			))
		})

		It("writes nothing to a complete one, until Keystone refuses its password", func() {
			account := identity.Account{Name: "glance", Password: "words", Project: "service", Roles: []string{"admin"}}
			keystone.list("/projects", "projects", `{"id": "p"}`)
			keystone.list("/users", "users", `{"id": "u"}`)
			keystone.list("/projects/p/users/u/roles", "roles", `{"name": "admin"}`)
			keystone.answer("PATCH /users/u", http.StatusOK, `{"user": {"id": "u"}}`)

			Expect(session.EnsureAccount(ctx, account)).To(Succeed())
			Expect(keystone.written()).To(BeEmpty())

			keystone.answer(loginRequest, http.StatusUnauthorized, "")
			Expect(session.EnsureAccount(ctx, account)).To(Succeed())
			Expect(keystone.written()).To(ConsistOf(MatchRegexp(`^PATCH /users/u .*"enabled":true.*"password":"words"`)))
		})
	})

	Describe("registering a service", func() {
		It("finds it by name if its ID is lost", func() {
			keystone.list("/services", "services", `{"id": "s", "name": "designate", "type": "dns"}`)

			Expect(session.EnsureService(ctx, identity.Service{Name: "designate", Type: "dns"})).To(Equal("s"))
			Expect(keystone.written()).To(BeEmpty())
		})

		It("does not delete one that the cloud has adopted since its ID was recorded", func() {
			keystone.list("/services", "services",
				`{"id": "s", "name": "glance", "type": "image", "description": "Managed by Flotilla"}`)

			Expect(session.RemoveService(ctx, identity.Service{ID: "s", Name: "glance", Type: "other"})).To(Succeed())
			Expect(keystone.written()).To(BeEmpty())
		})
	})

	Describe("registering an endpoint", func() {
		endpoint := identity.Endpoint{ServiceType: "dns", Region: "here", Interface: "public", URL: "new"}

		BeforeEach(func() {
			keystone.list("/endpoints", "endpoints",
				`{"id": "e1", "service_id": "s", "region": "there", "interface": "public", "url": "old"}`,
				`{"id": "e2", "service_id": "s", "region": "here", "interface": "public", "url": "old"}`)
		})

		It("adopts the one with its region and interface", func() {
			keystone.list("/services", "services", `{"id": "s"}`)
			keystone.answer("PATCH /endpoints/e2", http.StatusAccepted, "{}")

			Expect(session.EnsureEndpoint(ctx, endpoint)).To(Equal("e2"))
			Expect(keystone.written()).To(ConsistOf(MatchRegexp(`^PATCH /endpoints/e2 .*"url":"new"`)))
		})

		It("does not choose between two services of its type", func() {
			keystone.list("/services", "services", `{"id": "s"}`, `{"id": "other"}`)

			_, err := session.EnsureEndpoint(ctx, endpoint)
			Expect(err).To(MatchError(&identity.ServiceCountError{Type: "dns", Count: 2}))
			Expect(session.RemoveEndpoint(ctx, endpoint)).To(Succeed())
			Expect(keystone.written()).To(BeEmpty())
		})
	})

	Describe("registering an application credential", func() {
		const path = "/users/admin-id/application_credentials"

		It("tells a refusal from a failure", func() {
			credential := identity.Credential{ID: "c", Secret: "secret"}
			Expect(session.CredentialWorks(ctx, credential)).To(BeTrue())

			for _, refusal := range []int{http.StatusUnauthorized, http.StatusNotFound} {
				keystone.answer(loginRequest, refusal, "")
				Expect(session.CredentialWorks(ctx, credential)).To(BeFalse())
			}

			keystone.answer(loginRequest, http.StatusServiceUnavailable, "")
			Expect(session.CredentialWorks(ctx, credential)).Error().To(HaveOccurred())
		})

		It("replaces one that it knows", func() {
			keystone.list(path, "application_credentials", `{"id": "old", "name": "billing"}`)
			keystone.answer("DELETE "+path+"/old", http.StatusNoContent, "")
			keystone.answer("POST "+path, http.StatusCreated, `{"application_credential": {"id": "c", "secret": "s"}}`)

			Expect(session.ReplaceCredential(ctx, "billing", "old")).To(Equal(identity.Credential{ID: "c", Secret: "s"}))
			Expect(keystone.written()).To(HaveExactElements(HavePrefix("DELETE"), HavePrefix("POST")))
		})

		It("leaves someone else's alone", func() {
			keystone.list(path, "application_credentials", `{"id": "theirs", "name": "billing"}`)
			keystone.answer("POST "+path, http.StatusConflict, "")

			Expect(session.ReplaceCredential(ctx, "billing")).Error().To(MatchError(identity.ErrCredentialTaken))
			Expect(keystone.written()).NotTo(ContainElement(HavePrefix("DELETE")))
		})
	})
})
