# Runs last, since Debian's own snippets reset the cache. The controller's settings are data, and
# the Python files of Secret horizon-config have the last word.
import json as _json
import pathlib as _pathlib

# Without this, Django prints no traceback unless DEBUG is set.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "INFO"},
}
# Who did what, without the forms' fields, which hold passwords and keys.
OPERATION_LOG_OPTIONS = {
    "mask_fields": [],
    "target_methods": ["POST"],
    "ignore_urls": ["/js/", "/static/", "^/api/"],
    "format": "%(client_ip)s %(domain_name)s %(project_name)s %(user_name)s %(method)s %(request_url)s %(http_status)s",
}

_folder = _pathlib.Path("/etc/horizon")
globals().update(_json.loads((_folder / "settings.json").read_text()))
for _file in sorted(_folder.glob("*.py")):
    exec(compile(_file.read_text(), _file, "exec"))
