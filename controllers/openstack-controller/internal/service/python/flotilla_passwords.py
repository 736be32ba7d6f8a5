"""Logs in with the service's previous password for as long as Keystone has that one.

A user has only one password. So a rotation first gives every pod both, and then changes it in Keystone.
"""

import os

from flotilla_patch import after_import


@after_import("keystoneauth1.identity.v3.base")
def _patch(module):
    # Pods that never log in, such as Neutron's agents, do not get the file.
    if "FLOTILLA_PASSWORDS" not in os.environ:
        return

    import json
    import time

    with open(os.environ["FLOTILLA_PASSWORDS"]) as file:
        passwords = json.load(file)
    log_in = module.Auth.get_auth_ref

    def log_in_with_either(auth, session, **options):
        method = auth.auth_methods[0] if auth.auth_methods else None
        if getattr(method, "password", None) not in passwords.values():
            return log_in(auth, session, **options)

        if method.password == passwords["previous"]:
            # The change has revoked the last token. It also revokes any that is issued within the same second.
            time.sleep(1)
        for name in ("current", "previous", "current"):
            method.password = passwords[name]
            try:
                return log_in(auth, session, **options)
            except module.exceptions.Unauthorized as error:
                refusal = error
        raise refusal

    module.Auth.get_auth_ref = log_in_with_either
