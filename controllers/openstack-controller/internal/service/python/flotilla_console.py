"""Has the console proxy reach a guest through the relay on its hypervisor. See flotilla_console_relay."""

from flotilla_patch import after_import

CERTIFICATES = "/etc/flotilla/console"
RELAY_PORT = 5899
CONNECTED = b"\x01"
TIMEOUT_SECONDS = 10


def _through_relay(host, port):
    import socket

    import flotilla_tls

    # A relay is reached by its address. The authority has signed for no other server.
    context = flotilla_tls.context(CERTIFICATES)
    relay = context.wrap_socket(socket.create_connection((host, RELAY_PORT), TIMEOUT_SECONDS))
    try:
        relay.sendall(int(port).to_bytes(2, "big"))
        if relay.recv(1) != CONNECTED:
            raise ConnectionError(f"the relay finds no console on port {port}")
    except OSError:
        relay.close()
        raise
    relay.settimeout(None)
    return relay


@after_import("nova.console.websocketproxy")
def _patch(module):
    handler = module.NovaProxyRequestHandler
    connect_directly = handler.socket

    def connect(self, host, port, **options):
        try:
            return _through_relay(host, port)
        except OSError as error:
            # The hypervisor may be outside the cluster, or the user may have set another vnc.server_listen.
            module.LOG.warning("Trying the console at %s:%s without its relay: %s", host, port, error)
            return connect_directly(self, host, port, **options)

    handler.socket = connect
