"""Keeps guests' requests for metadata from being lost while one of Neutron's agents is replaced."""

from flotilla_patch import after_import


@after_import("neutron.common.metadata")
def _patch_proxy(module):
    """Sends a request to the new metadata agent, if the old one had accepted it when it was stopped."""
    module.METADATA_HAPROXY_GLOBAL = module.METADATA_HAPROXY_GLOBAL.replace(
        "    retries ", "    retry-on conn-failure empty-response\n    retries "
    )


@after_import("neutron.agent.l3.agent")
def _patch_router_rules(module):
    """Has the rules that redirect requests to the proxy in a router's firewall from the start.

    A new L3 agent rewrites each firewall without them, and adds them last. A connection that begins in between leaves
    through the router's gateway, and keeps doing so for as long as the guest tries.
    """
    create_router = module.L3NATAgent._create_router
    add_rules = module.metadata_driver.apply_metadata_nat_rules

    def create_router_with_rules(agent, *arguments):
        router = create_router(agent, *arguments)
        if agent.metadata_driver:
            # Applying them alone would remove the rules of the floating IPs.
            router.iptables_manager.iptables_apply_deferred = True
            add_rules(router, agent.metadata_driver)
            router.iptables_manager.iptables_apply_deferred = False
        return router

    module.L3NATAgent._create_router = create_router_with_rules
    module.metadata_driver.apply_metadata_nat_rules = lambda router, _: router.iptables_manager.apply()
