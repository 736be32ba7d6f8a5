# shellcheck shell=bash disable=SC2034,SC2154

needs="memcached mcrouter"
own_images="keystone=openstack-keystone glance=openstack-glance mariadb=mariadb"
client_images=openstack-client

# `make test` keeps to Keystone and Glance, in a cloud that the suite makes itself.
if [ -n "${FLOTILLA_QUICK:-}" ]; then
  example=
else
  own_images="$own_images placement=openstack-placement barbican=openstack-barbican heat=openstack-heat"
  own_images="$own_images horizon=openstack-horizon rabbitmq=rabbitmq"
  test_packages="chromium chromium-driver"
  proof_script=$scripts/prove-openstack.sh
fi
