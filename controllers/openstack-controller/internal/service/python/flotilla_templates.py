"""Keeps Heat from fetching templates at private addresses, where any project could read what the cluster serves.

FLOTILLA_TEMPLATE_NETWORKS lists, with commas, the private networks that are allowed all the same.
"""

import os

from flotilla_patch import after_import


def _allowed_address(host, port):
    import ipaddress
    import socket

    listed = os.environ.get("FLOTILLA_TEMPLATE_NETWORKS", "").replace(",", " ").split()
    networks = [ipaddress.ip_network(network) for network in listed]
    for *_, (found, *_) in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM):
        address = ipaddress.ip_address(found)
        address = getattr(address, "ipv4_mapped", None) or address
        if address.is_global or any(address in network for network in networks):
            return str(address)
    raise PermissionError(f"{host} has only private addresses, which FLOTILLA_TEMPLATE_NETWORKS does not list")


def _guarded(pool):
    """Checks each connection, since a redirect or a second lookup could get round a check of the URL."""

    class Connection(pool.ConnectionCls):
        def _new_conn(self):
            name = self._dns_host
            self._dns_host = _allowed_address(name, self.port)
            try:
                return super()._new_conn()
            finally:
                self._dns_host = name

    return type(pool.__name__, (pool,), {"ConnectionCls": Connection})


class _GuardedRequests:
    """Stands in for the requests library, of which Heat's fetch uses only get."""

    def get(self, url, **options):
        import requests

        session = requests.Session()
        for adapter in session.adapters.values():
            pools = adapter.poolmanager.pool_classes_by_scheme
            adapter.poolmanager.pool_classes_by_scheme = {scheme: _guarded(pool) for scheme, pool in pools.items()}
        with session:
            return session.get(url, **options)


@after_import("heat.common.urlfetch")
def _patch(module):
    module.requests = _GuardedRequests()
