apiVersion: v2
name: redis-controller
description: Runs the Redis servers and Sentinels that RedisCluster resources describe
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
# Sleeping in a preStop hook needs 1.30. The -0 admits versions such as 1.30.0-eks-1.
kubeVersion: ">=1.30.0-0"
