apiVersion: v2
name: redis-controller
description: Runs the Redis servers and Sentinels that RedisCluster resources describe
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
