# shellcheck shell=bash disable=SC2034,SC2154

pins=$previous_debian_suite
tags=dev

stage() { bootstrap_debian "$previous_debian_suite" mariadb-server mariadb-backup openssl; }
