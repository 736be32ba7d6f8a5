"""Keeps a router and the metadata service whole while a new agent takes them over from the last one."""

from flotilla_patch import after_import


@after_import("neutron.common.metadata")
def _patch_proxy(module):
    """Sends a request to the new metadata agent, if the old one had accepted it when it was stopped."""
    module.METADATA_HAPROXY_GLOBAL = module.METADATA_HAPROXY_GLOBAL.replace(
        "    retries ", "    retry-on conn-failure empty-response\n    retries "
    )


@after_import("neutron.agent.l3.agent")
def _patch_firewall(module):
    """Has all rules in a router's firewall from the start.

    A new L3 agent rewrites each firewall, and adds two sets of rules only afterwards: those that keep address scopes
    apart, and those that redirect requests for metadata to the proxy. A request that begins in between leaves through
    the router's gateway, and keeps doing so for as long as the guest tries.
    """
    create_router = module.L3NATAgent._create_router
    add_metadata_rules = module.metadata_driver.apply_metadata_nat_rules

    def create_router_with_rules(agent, *arguments):
        router = create_router(agent, *arguments)
        # Applying these alone would remove the rules of the floating IPs.
        router.iptables_manager.iptables_apply_deferred = True
        # A distributed router does not know all its interfaces yet.
        if not router.router.get("distributed"):
            router.process_ports_address_scope_iptables()
            router.process_floating_ip_address_scope_rules()
        if agent.metadata_driver:
            add_metadata_rules(router, agent.metadata_driver)
        router.iptables_manager.iptables_apply_deferred = False
        return router

    module.L3NATAgent._create_router = create_router_with_rules
    module.metadata_driver.apply_metadata_nat_rules = lambda router, _: router.iptables_manager.apply()


@after_import("neutron.agent.l3.namespaces")
def _patch_ipv6_forwarding(module):
    """Leaves IPv6 forwarding as it is in a namespace that exists. Neutron turns it off, even for an active router."""
    create = module.Namespace.create

    def create_or_keep(namespace, ipv6_forwarding=True):
        if not ipv6_forwarding and namespace.use_ipv6 and namespace.exists():
            inside = module.ip_lib.IPWrapper(namespace=namespace.name).netns
            current = inside.execute(["sysctl", "-n", "net.ipv6.conf.all.forwarding"], privsep_exec=True)
            ipv6_forwarding = current.strip() == "1"
        create(namespace, ipv6_forwarding)

    module.Namespace.create = create_or_keep
