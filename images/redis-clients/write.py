"""An application that uses redis-py, and knows only the connection Secret in the folder that it is given.

It writes by the URI and by Sentinel until standard input ends, and then prints how many members each set must have.
"""

import pathlib
import select
import sys
import time

import redis

folder = pathlib.Path(sys.argv[1])


def value(key):
    return (folder / key).read_text()


def add(client, key, member):
    """Repeats a write that fails, since adding a member twice is harmless."""
    deadline = time.monotonic() + 30
    while True:
        try:
            return client.sadd(key, member)
        except redis.RedisError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


common = {
    "socket_timeout": 2,
    "ssl_check_hostname": True,
    "ssl_ca_certs": str(folder / "ca.crt"),
    "ssl_certfile": str(folder / "tls.crt"),
    "ssl_keyfile": str(folder / "tls.key"),
}
sentinel = redis.Sentinel(
    [(value("sentinel-host"), int(value("sentinel-port")))],
    sentinel_kwargs={"ssl": True, "password": value("sentinel-password"), **common},
)
clients = {
    "uri": redis.from_url(value("uri"), **common),
    "sentinel": sentinel.master_for(
        value("sentinel-master"), ssl=True, username=value("username"), password=value("password"), **common
    ),
}

count = 0
while True:
    for route, client in clients.items():
        add(client, "redis-py-" + route, count)
    count += 1
    if count == 1:
        print("writing", flush=True)

    input_ended, _, _ = select.select([sys.stdin], [], [], 0.01)
    if input_ended:
        print(count)
        break
