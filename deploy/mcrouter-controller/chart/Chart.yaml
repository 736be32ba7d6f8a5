apiVersion: v2
name: mcrouter-controller
description: Runs the routers that Mcrouter resources describe
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
