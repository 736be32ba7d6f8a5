"""Moves to loopback the consoles of servers that were started with another vnc.server_listen.

Nova would do so only at a hard reboot. The arguments are those of nova-compute. No server is restarted.
"""

import json
import logging
import sys

import libvirt
import libvirt_qemu
from lxml import etree
from oslo_config import cfg

_LOOPBACK = "127.0.0.1"
_OPEN_CONSOLE = "devices/graphics[@type='vnc'][@listen='0.0.0.0']"
_MADE_BY_NOVA = "metadata/*[starts-with(namespace-uri(), 'http://openstack.org/xmlns/libvirt/nova/')]"


def _close(connection, domain):
    stored = etree.fromstring(domain.XMLDesc(libvirt.VIR_DOMAIN_XML_INACTIVE | libvirt.VIR_DOMAIN_XML_SECURE))
    if not stored.xpath(_MADE_BY_NOVA):
        return

    # A soft reboot starts from the stored definition.
    console = stored.find(_OPEN_CONSOLE)
    if console is not None and domain.isPersistent():
        console.set("listen", _LOOPBACK)
        for listen in console.findall("listen"):
            listen.set("address", _LOOPBACK)
        connection.defineXML(etree.tostring(stored, encoding="unicode"))

    console = etree.fromstring(domain.XMLDesc()).find(_OPEN_CONSOLE)
    if console is not None and domain.isActive():
        # libvirt cannot change this while a domain runs. QEMU can, from 7.1.
        address = {"type": "inet", "host": _LOOPBACK, "port": console.get("port")}
        command = {"execute": "display-update", "arguments": {"type": "vnc", "addresses": [address]}}
        answer = json.loads(libvirt_qemu.qemuMonitorCommand(domain, json.dumps(command), 0))
        if "error" in answer:
            raise libvirt.libvirtError(answer["error"]["desc"])


def main():
    config = cfg.ConfigOpts()
    config.register_opt(cfg.StrOpt("server_listen", default=_LOOPBACK), "vnc")
    config.register_opt(cfg.StrOpt("connection_uri"), "libvirt")
    config(sys.argv[1:])
    if config.vnc.server_listen != _LOOPBACK:
        return

    connection = libvirt.open(config.libvirt.connection_uri or "qemu:///system")
    for domain in connection.listAllDomains():
        try:
            _close(connection, domain)
        except libvirt.libvirtError as error:
            # One server must not keep nova-compute from starting.
            logging.error("The console of server %s stays open until a hard reboot: %s", domain.UUIDString(), error)


if __name__ == "__main__":
    main()
