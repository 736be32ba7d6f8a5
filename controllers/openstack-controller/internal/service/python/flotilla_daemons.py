"""Has Neutron's agents start their daemons in the pod neutron-daemons, where they outlive the agents.

Both pods have the host's process IDs, network namespaces and state folder, so an agent watches and stops its daemons
as usual.
"""

from flotilla_patch import after_import

_STATE = "/var/lib/neutron"
_CONNECT_ATTEMPTS = 60


def _run_there(command):
    """Returns the command's exit status and output."""
    import json
    import socket
    import time

    for _ in range(_CONNECT_ATTEMPTS):
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.connect(f"{_STATE}/daemons.sock")
            except OSError:
                # The other pod may still be starting.
                time.sleep(1)
                continue
            connection.sendall(json.dumps(command).encode() + b"\n")
            return json.load(connection.makefile())
    return 1, "this node's pod of neutron-daemons does not answer"


def _share_file(argument):
    """Copies a file that only the agent's pod has, such as dnsmasq_config_file, to the state folder."""
    import os

    from neutron_lib.utils.file import replace_file

    option, _, path = argument.partition("=")
    if not path.startswith("/etc/neutron/"):
        return argument
    shared = f"{_STATE}/{os.path.basename(path)}"
    with open(path) as file:
        replace_file(shared, file.read())
    return f"{option}={shared}"


@after_import("neutron.agent.linux.ip_lib")
def _patch_ip_lib(module):
    from neutron_lib.exceptions import ProcessExecutionError
    from oslo_config import cfg

    execute = module.IpNetnsCommand.execute

    def execute_or_delegate(self, cmds, addl_env=None, **options):
        # Neutron tags what starts a daemon, and also what signals one, which it runs through privsep.
        starts_daemon = "PROCESS_TAG" in (addl_env or {}) and not options.get("privsep_exec")
        if not starts_daemon or not self._parent.namespace or cfg.CONF.state_path != _STATE:
            return execute(self, cmds, addl_env, **options)

        variables = [f"{name}={value}" for name, value in addl_env.items()]
        arguments = [_share_file(str(argument)) for argument in cmds]
        status, output = _run_there(["ip", "netns", "exec", self._parent.namespace, "env", *variables, *arguments])
        if status != 0:
            raise ProcessExecutionError(f"starting {cmds[0]}: {output}", returncode=status)
        return output

    module.IpNetnsCommand.execute = execute_or_delegate
