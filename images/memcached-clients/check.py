"""Usage: check.py pymemcache|pylibmc|pylibmc-binary HOST

Uses a memcached as an application would, and prints what each step returned.
"""

import sys

import pylibmc
import pymemcache

library, host = sys.argv[1:]
keys = [f"{library}-{number}" for number in range(20)]
first = keys[0]


def show(step, result):
    print(f"{step}: {str(result).lower()}")


def check_pymemcache():
    client = pymemcache.Client((host, 11211), default_noreply=False, timeout=10)
    show("set", all(client.set(key, "one") for key in keys))
    show("get", client.get(first).decode())
    show("multi-get", len(client.get_many([*keys, "absent"])))

    _, token = client.gets(first)
    show("cas", client.cas(first, "two", token))
    show("outdated cas", client.cas(first, "three", token))
    show("delete", client.delete(first))
    show("deleted", client.get(first) is None)

    client.set(first, "quiet", noreply=True)
    client.delete(keys[1], noreply=True)
    show("noreply", client.get(first).decode())
    show("left", len(client.get_many(keys)))
    show("health", bool(client.version()) and b"pid" in client.stats())


def check_pylibmc():
    client = pylibmc.Client([host], behaviors={"cas": True})
    show("set", all(client.set(key, "one") for key in keys))
    show("get", client.get(first))
    show("multi-get", len(client.get_multi([*keys, "absent"])))

    _, token = client.gets(first)
    show("cas", client.cas(first, "two", token))
    show("outdated cas", client.cas(first, "three", token))
    show("delete", client.delete(first))
    show("deleted", client.get(first) is None)

    quiet = pylibmc.Client([host], behaviors={"_noreply": True})
    quiet.set(first, "quiet")
    quiet.delete(keys[1])
    show("noreply", quiet.get(first))
    show("left", len(quiet.get_multi(keys)))
    show("health", "pid" in client.get_stats()[0][1])


def check_binary_protocol():
    try:
        pylibmc.Client([host], binary=True).set(first, "one")
    except pylibmc.Error as error:
        show("error", error)


{"pymemcache": check_pymemcache, "pylibmc": check_pylibmc, "pylibmc-binary": check_binary_protocol}[library]()
