apiVersion: v2
name: openstack-controller
description: Runs the clouds that OpenStack resources describe, and their Rabbitmq brokers
home: https://github.com/flotilla/flotilla
version: 0.0.0
appVersion: 0.0.0
