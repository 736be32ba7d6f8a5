"""Has Heat log in as itself when it asks Keystone to check a signed request.

Keystone's ec2tokens has come to demand that, and Heat 24.0.0 sends no token.
"""

from flotilla_patch import after_import


class _RequestsWithLogin:
    """Stands in for the requests library, of which Heat's check uses only post."""

    session = None

    def post(self, url, **options):
        from keystoneauth1 import loading
        from oslo_config import cfg

        if self.session is None:
            login = loading.load_auth_from_conf_options(cfg.CONF, "keystone_authtoken")
            self.session = loading.session.Session().load_from_options(
                auth=login, cacert=cfg.CONF.keystone_authtoken.cafile, insecure=cfg.CONF.keystone_authtoken.insecure
            )
        # Heat reads a refusal from the answer. The log is no place for the signature.
        return self.session.post(url, raise_exc=False, log=False, **options)


@after_import("heat.api.aws.ec2token")
def _patch(module):
    # A Heat that logs in by itself does not use this library here.
    if hasattr(module, "requests"):
        module.requests = _RequestsWithLogin()
