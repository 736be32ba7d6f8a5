apiVersion: v2
name: mcrouter-controller
description: Runs the routers that Mcrouter resources describe
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
# Sleeping in a preStop hook needs 1.30. The -0 admits versions such as 1.30.0-eks-1.
kubeVersion: ">=1.30.0-0"
