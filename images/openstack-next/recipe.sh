# shellcheck shell=bash disable=SC2034,SC2154

pins=$next_debian_suite
tags=dev

stage() {
  bootstrap_debian "$next_debian_suite" uwsgi-core uwsgi-plugin-python3 python3-pymysql python3-memcache \
    python3-pymemcache python3-keystone python3-placement
}
