"""Reports logged errors and uncaught exceptions to SENTRY_DSN. Loaded by flotilla_sentry.pth."""

import os
import sys


class StartWithLogging:
    """Waits until the program loads its logging: eventlet has to patch ssl before Sentry imports it."""

    waiting = True

    def find_spec(self, name, path=None, target=None):
        if self.waiting and name in ("oslo_log.log", "django.utils.log"):
            self.waiting = False
            start()
        return None


def start():
    import importlib.metadata

    import sentry_sdk

    project = os.environ.get("OPENSTACK_PROJECT")
    try:
        sentry_sdk.init(
            release=project and f"{project}@{importlib.metadata.version(project)}",
            # These would send passwords and tokens along.
            include_local_variables=False,
            auto_enabling_integrations=False,
        )
    except sentry_sdk.utils.BadDsn as error:
        print(f"Not reporting to Sentry: sentryDSN is wrong: {error}", file=sys.stderr)


sys.meta_path.insert(0, StartWithLogging())
