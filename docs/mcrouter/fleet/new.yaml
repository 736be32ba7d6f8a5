apiVersion: infrastructure.vexxhost.cloud/v1alpha1
kind: Mcrouter
metadata:
  name: new
spec:
  replicas: 1
  config: |
    {
      "macros": {
        "server": { "type": "macroDef", "params": ["n"], "result": "shard-%n%-memcached-servers:11211" }
      },
      "pools": {
        "main": { "servers": ["@server(0)", "@server(1)", "@server(2)"] }
      },
      "route": "PoolRoute|main"
    }
