"""Shows the service's certificate to its cache, the Service that FLOTILLA_CACHE_SERVICE names.

python-memcached, which oslo.cache and keystonemiddleware use, has no TLS of its own.
"""

import os

from flotilla_patch import after_import


def _is_our_cache(address):
    if not isinstance(address, tuple):
        return False
    return address[0].split(".")[0] == os.environ.get("FLOTILLA_CACHE_SERVICE")


class _Context:
    """Stands in for an SSLContext. The certificate has the Service's name without the cluster's domain."""

    def wrap_socket(self, sock, server_hostname):
        import flotilla_tls

        context = flotilla_tls.context("/etc/flotilla/cache", check_name=True)
        return context.wrap_socket(sock, server_hostname=".".join(server_hostname.split(".")[:3]))


@after_import("memcache")
def _patch_python_memcached(memcache):
    import logging

    get_socket = memcache._Host._get_socket

    def get_secure_socket(host):
        if host.socket or not _is_our_cache(host.address):
            return get_socket(host)

        # Left set, it would have the flush sent before the handshake.
        must_flush, host.flush_on_next_connect = host.flush_on_next_connect, 0
        plain = get_socket(host)
        host.flush_on_next_connect |= must_flush
        if plain is None:
            return None
        try:
            host.socket = _Context().wrap_socket(plain, host.address[0])
        except OSError as error:
            logging.getLogger(__name__).warning("Going without the cache at %s: %s", host.address[0], error)
            host.mark_dead(error)
            return None
        if host.flush_on_next_connect:
            host.flush()
            host.flush_on_next_connect = 0
        return host.socket

    memcache._Host._get_socket = get_secure_socket


@after_import("pymemcache.client.base")
def _patch_pymemcache(base):
    connect = base.Client._connect

    def connect_securely(client):
        if _is_our_cache(client.server):
            client.tls_context = _Context()
        connect(client)

    base.Client._connect = connect_securely
