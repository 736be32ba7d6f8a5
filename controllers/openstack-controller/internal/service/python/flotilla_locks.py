"""Keeps locks in the service's own database when backend_url is a bare mysql://.

tooz cannot be given that database's URL: it does not unescape a password.
"""

from flotilla_patch import after_import

# https://dev.mysql.com/doc/refman/8.4/en/locking-functions.html
_LONGEST_NAME = 64


@after_import("tooz.drivers.mysql")
def _patch(module):
    import hashlib

    import sqlalchemy
    from oslo_config import cfg

    driver = module.MySQLDriver
    get_connection, get_lock = driver.get_connection, driver.get_lock

    def connect_to_own_database(parsed_url, options, defer_connect=False):
        if parsed_url.netloc or options:
            return get_connection(parsed_url, options, defer_connect)
        url = sqlalchemy.make_url(cfg.CONF.database.connection)
        _, arguments = url.get_dialect()().create_connect_args(url)
        return module.pymysql.connect(**arguments, defer_connect=defer_connect)

    def get_lock_by_short_name(self, name):
        if len(name) > _LONGEST_NAME:
            name = hashlib.sha256(name).hexdigest().encode()
        return get_lock(self, name)

    driver.get_connection = staticmethod(connect_to_own_database)
    driver.get_lock = get_lock_by_short_name
