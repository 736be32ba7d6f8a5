# shellcheck shell=bash disable=SC2034,SC2154

needs="memcached mcrouter"
own_images="keystone=openstack-keystone glance=openstack-glance mariadb=mariadb mariadbAgent=mariadb-agent"
client_images=openstack-client
build_seconds=150
start_seconds=30

if [ -n "${FLOTILLA_QUICK:-}" ]; then
  # `make test` and `make upgrade-test` use only Keystone and Glance, in a cloud that the suite creates itself.
  example=''
else
  own_images="$own_images placement=openstack-placement barbican=openstack-barbican heat=openstack-heat"
  own_images="$own_images horizon=openstack-horizon rabbitmq=rabbitmq"

  # `make dist-test` runs only the example, which needs none of these.
  if [ -z "${FLOTILLA_EXAMPLES_ONLY:-}" ]; then
    own_images="$own_images neutron=openstack-neutron nova=openstack-nova cinder=openstack-cinder"
    own_images="$own_images migration=openstack-migration"
    own_images="$own_images magnum=openstack-magnum ceilometer=openstack-ceilometer chronyd=chronyd"
    own_images="$own_images libvirtdExporter=libvirtd-exporter trial=openstack-trial backup=openstack-backup"
  fi

  build_seconds=400
  start_seconds=240
  test_images="seaweedfs traefik"
  test_tools=edge-crds
  # A highly available cloud needs all three nodes.
  spread_images="mariadb mariadb-previous rabbitmq openstack-keystone openstack-placement openstack-glance"
  spread_images="$spread_images openstack-neutron openstack-next"
  test_packages="chromium chromium-driver"
  proof_script=$scripts/prove-openstack.sh
fi

# `make cloud` has an example of its own.
if [ -n "${FLOTILLA_CLOUD:-}" ]; then
  example=''
  proof_script=''
  client_images="$client_images cloud-client"
fi
