"""Lets the other modules here change a library just after the program has imported it.

They load as Python starts, and must import next to nothing then: eventlet has to come before ssl and socket.
"""

import importlib.machinery
import sys

_patches = {}


def after_import(name):
    """Returns a decorator for a function that is to be called with the module of that name."""

    def register(patch):
        _patches.setdefault(name, []).append(patch)
        return patch

    return register


class _Finder:
    def find_spec(self, name, path=None, target=None):
        if name not in _patches:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            for patch in _patches[name]:
                patch(module)

        spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, _Finder())
