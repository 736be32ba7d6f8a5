apiVersion: v2
name: memcached-controller
description: Runs the caches that Memcached resources describe
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
