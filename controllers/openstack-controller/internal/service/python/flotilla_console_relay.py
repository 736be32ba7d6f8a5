"""Passes the console proxy, and nobody else, through to the consoles on this hypervisor's loopback.

The proxy shows its certificate and sends a port in two bytes. The relay answers CONNECTED, and copies both ways.
"""

import asyncio
import logging
import os
import signal

import flotilla_tls
from flotilla_console import CERTIFICATES, CONNECTED, RELAY_PORT, TIMEOUT_SECONDS

_FIRST_CONSOLE_PORT = 5900
_GREETING_LENGTH = len(b"RFB 003.008\n")


async def _copy(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    finally:
        writer.close()


async def _admit(from_proxy):
    """Returns the console that the proxy asks for. Other servers on the host's loopback stay out of reach."""
    port = int.from_bytes(await from_proxy.readexactly(2), "big")
    if port < _FIRST_CONSOLE_PORT:
        raise ConnectionError(f"port {port} is not that of a console")
    from_console, to_console = await asyncio.open_connection("127.0.0.1", port)
    try:
        greeting = await from_console.readexactly(_GREETING_LENGTH)
        if not greeting.startswith(b"RFB "):
            raise ConnectionError(f"port {port} does not speak VNC")
    except BaseException:
        to_console.close()
        raise
    return from_console, to_console, greeting


async def _relay(from_proxy, to_proxy):
    try:
        from_console, to_console, greeting = await asyncio.wait_for(_admit(from_proxy), TIMEOUT_SECONDS)
        to_proxy.write(CONNECTED + greeting)
        await asyncio.gather(_copy(from_proxy, to_console), _copy(from_console, to_proxy))
    except (OSError, EOFError) as error:
        logging.warning("Closing the connection from %s: %r", to_proxy.get_extra_info("peername"), error)
    finally:
        to_proxy.close()


def _use_current_certificates(connection, _name, _context):
    connection.context = flotilla_tls.context(CERTIFICATES, server=True)


async def _serve():
    context = flotilla_tls.context(CERTIFICATES, server=True)
    context.sni_callback = _use_current_certificates
    await asyncio.start_server(
        _relay, os.environ["HOST_IP"], RELAY_PORT, ssl=context, ssl_handshake_timeout=TIMEOUT_SECONDS
    )
    stopped = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    await stopped.wait()


if __name__ == "__main__":
    asyncio.run(_serve())
