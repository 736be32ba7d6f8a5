"""Gives each of Neutron's agents one helper process for its privileged calls, in place of up to six.

A helper takes 100 MiB. Keeping them apart protects nothing here, because the agent itself runs as root.
"""

from flotilla_patch import after_import

# The default helper has every capability that these have.
_HELPERS = ["conntrack_cmd", "dhcp_release_cmd", "link_cmd", "namespace_cmd", "ovs_vsctl_cmd"]


@after_import("neutron.privileged")
def _patch(module):
    for name in _HELPERS:
        setattr(module, name, module.default)
