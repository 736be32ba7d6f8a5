"""Verifies the cloud's own servers with the cloud's authority, and leaves all others to the system's.

Each client library has options of its own for this, and a file that the user wrote has none of them.
"""

import os

from flotilla_patch import after_import

AUTHORITY = "/etc/flotilla/ca/ca.crt"


@after_import("requests.adapters")
def _patch_requests(module):
    from urllib.parse import urlsplit

    domains = tuple(os.environ.get("FLOTILLA_DOMAINS", "").split())
    send = module.HTTPAdapter.send

    def send_with_our_authority(adapter, request, stream=False, timeout=None, verify=True, cert=None, proxies=None):
        # A file that the caller names stays, unless it is the variable's, which is meant for the outside.
        is_default = verify is True or verify == os.environ.get("REQUESTS_CA_BUNDLE")
        if is_default and (urlsplit(request.url).hostname or "").endswith(domains):
            verify = AUTHORITY
        return send(adapter, request, stream, timeout, verify, cert, proxies)

    module.HTTPAdapter.send = send_with_our_authority


@after_import("amqp.transport")
def _patch_amqp(module):
    """oslo.messaging checks the broker's name only in its latest releases, and only if asked to."""
    wrap_socket = module.SSLTransport._wrap_socket

    def wrap_and_check_name(transport, sock, **options):
        if options.get("ca_certs") == AUTHORITY:
            options["server_hostname"] = transport.host
        return wrap_socket(transport, sock, **options)

    module.SSLTransport._wrap_socket = wrap_and_check_name


@after_import("pymysql.connections")
def _patch_pymysql(module):
    """PyMySQL 1.1 goes on without TLS if the server claims to have none."""
    log_in = module.Connection._request_authentication

    def log_in_only_with_tls(connection):
        if connection.ssl and not connection.server_capabilities & module.CLIENT.SSL:
            raise module.err.OperationalError(2026, "The server offers no TLS")
        log_in(connection)

    module.Connection._request_authentication = log_in_only_with_tls
