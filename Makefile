# docs/development.md is the manual. This file has to suit the GNU Make 3.81 of macOS.

# A cloud takes minutes to start, so `make up` leaves out OpenStack unless it is asked for. The checks include it.
checked := $(or $(CONTROLLERS),memcached mcrouter redis arango-replication openstack)
CONTROLLERS ?= memcached mcrouter redis arango-replication

scripts := test/cluster
run := $(scripts)/run.sh
tools := $(scripts)/tools.sh

unknown := $(foreach c,$(CONTROLLERS),$(if $(wildcard $(scripts)/controllers/$(c).sh),,$(c)))
ifneq ($(strip $(unknown)),)
$(error There is no controller named $(strip $(unknown)): choose from $(basename $(notdir $(wildcard $(scripts)/controllers/*.sh))))
endif

modules_in = $(patsubst %/go.mod,%,$(wildcard $(addsuffix /go.mod,$(1))))
controller_modules := $(checked:%=controllers/%-controller)
unit_modules := $(call modules_in,libs/*) $(controller_modules) deploy test/example-controller
modules := $(unit_modules) $(call modules_in,test)
charts := $(checked:%=deploy/%-controller/chart)
shell_scripts = .ci/run $(shell find deploy images test -type f \( -name '*.sh' -o -perm -100 \))

# These are not expanded, so that a $ in a regular expression reaches the scripts as it was typed.
override FOCUS := $(value FOCUS)
override LABELS := $(value LABELS)
export FOCUS LABELS

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: help up cluster down cloud build dist images tools generate check-generated lint
.PHONY: test unit e2e e2e-slow e2e-strict redis-versions cloud-test tempest faults bench upgrade-test
.PHONY: dist-plugin dist-test publish publish-test vulncheck

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile
	@echo
	@echo 'CONTROLLERS="$(CONTROLLERS)" chooses the controllers that a target covers. There is also openstack.'

up: ## Start a kind cluster with the controllers and an example of each, and show that it answers
	@$(scripts)/up.sh $(CONTROLLERS)

cluster: ## Start the cluster alone
	@$(scripts)/up.sh

down: ## Remove all that up started; caches stay
	@$(scripts)/down.sh

test: unit ## Run unit, then the quick specs of e2e; remove the cluster afterwards unless it was up before
	@FLOTILLA_QUICK=yes $(scripts)/with-cluster.sh $(MAKE) e2e CONTROLLERS="$(checked)"

unit: tools ## Run the unit and envtest suites; SEED=n gives the property tests other cases
	@# These suites mostly wait for servers.
	@JOBS=3 $(run) $(unit_modules) -- go test ./... -ginkgo.seed=$(or $(SEED),1)
	@$(run) test -- go test ./charts ./monitoring ./cmd/... ./internal/...

e2e: up ## Run the end-to-end suite and leave the cluster up; FOCUS=regex and LABELS=filter pick specs
	@$(scripts)/suite.sh e2e $(CONTROLLERS)

e2e-slow: ## Run the specs of e2e that test leaves out, also for OpenStack; FOCUS=regex picks specs
	@$(MAKE) e2e CONTROLLERS="$(checked)" LABELS=slow

e2e-strict: ## Run the quick specs of e2e on the oldest Kubernetes, under a default-deny NetworkPolicy
	@FLOTILLA_STRICT=yes FLOTILLA_QUICK=yes $(scripts)/with-cluster.sh $(MAKE) e2e CONTROLLERS="$(checked)"

redis-versions: ## Run the quick Redis specs of e2e on Redis 6.2, 7.4 and the newest, and on the newest Valkey
	@for server in redis-6 redis-7 redis-newest valkey-newest; do \
	  FLOTILLA_QUICK=yes REDIS_SERVER=$$server $(MAKE) e2e CONTROLLERS=redis LABELS='!slow && controller:redis' || exit 1; \
	done

cloud: ## Start an OpenStack cloud of all thirteen services, and boot a server in it
	@FLOTILLA_CLOUD=yes $(scripts)/up.sh openstack
	@$(scripts)/cloud.sh

cloud-test: cloud ## Run the whole-cloud suite on that cloud; FOCUS=regex picks specs
	@$(scripts)/suite.sh cloud openstack

tempest: cloud ## Run OpenStack's own API smoke tests on that cloud
	@$(scripts)/tempest.sh

faults: up ## Measure what faults cost, against the targets; RUNS=n and FOCUS=regex shorten it
	@$(scripts)/suite.sh faults $(CONTROLLERS)

bench: tools ## Measure the controllers at 1,000 resources, and the routes, against the targets; FOCUS=regex picks
	@test/bench/run.sh

build: ## Build bin/<name>-controller and bin/kubectl-flotilla
	@deploy/build.sh $(checked)
	@deploy/plugin.sh build

dist: ## Write each controller's images, chart, YAML and checksums to dist/
	@deploy/dist.sh $(checked)

dist-plugin: ## Write the kubectl plugin's archives and its krew manifest to dist/
	@deploy/plugin.sh dist

dist-test: ## Install each controller alone into a bare cluster, from dist/ and from a clone
	@$(scripts)/with-cluster.sh $(scripts)/dist-test.sh $(checked)

publish: ## Build, push and sign the images and charts; needs REGISTRY=host/path and COSIGN_KEY=key
	@deploy/publish.sh all $(CONTROLLERS)

publish-test: ## Publish to a registry with a login, verify the signatures, and install from there
	@$(scripts)/with-cluster.sh $(scripts)/publish-test.sh $(checked)

upgrade-test: ## Install commit FROM, store data, upgrade one controller at a time, and roll back
	@$(scripts)/with-cluster.sh $(scripts)/upgrade-test.sh "$(FROM)" $(checked)

images: ## Build the images that up needs
	@$(scripts)/images.sh $(CONTROLLERS)

tools: ## Install what the unit suites need
	@$(tools) envtest memcached redis-server redis-newest valkey-newest mysqld rclone monitoring-crds helm kubectl promtool

generate: ## Regenerate what is derived from the Go sources
	@$(tools) controller-gen helm
	@$(run) -- deploy/generate.sh

check-generated: ## Fail if a generated file, go.mod or go.sum is stale
	@$(scripts)/check-unchanged.sh $(MAKE) generate
	@$(run) $(modules) -- go mod tidy -diff

vulncheck: ## Look for known vulnerabilities in the controllers and the plugin; VULNDB=url names a mirror
	@$(tools) govulncheck
	@$(run) $(controller_modules) deploy -- govulncheck -db $(or $(VULNDB),https://vuln.go.dev) ./...

lint: ## Run shellcheck, actionlint, helm lint, go vet and golangci-lint
	@$(tools) shellcheck actionlint helm golangci-lint
	@$(run) -- shellcheck --external-sources $(shell_scripts)
	@$(run) -- actionlint .github/workflows/*.yaml
	@$(run) $(charts) -- helm lint --strict --quiet .
	@$(run) $(modules) -- go vet ./...
	@# One run covers the workspace. The linter's cache is keyed by go.mod, so separate runs would each analyse Kubernetes.
	@# Each checkout has its own cache, because a shared one reports another checkout's files, without their exclusions:
	@# https://github.com/golangci/golangci-lint/issues/6656
	@$(run) -- env GOWORK="$(CURDIR)/go.work" GOLANGCI_LINT_CACHE="$(CURDIR)/.lint-cache" \
	  golangci-lint run --allow-serial-runners $(modules:%=./%/...)
