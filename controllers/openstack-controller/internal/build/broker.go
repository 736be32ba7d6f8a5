package build

import (
	"github.com/flotilla/flotilla/controllers/openstack-controller/internal/service"
	"github.com/flotilla/flotilla/libs/apis/infrastructure/v1alpha1"
	"github.com/flotilla/flotilla/libs/kit/labels"
	"github.com/flotilla/flotilla/libs/kit/workload"
)

// OwnBroker returns the Rabbitmq that serves only this service. It is nil if the service needs none, or if the cloud
// has a shared or an external broker.
func (s Service) OwnBroker() *v1alpha1.Rabbitmq {
	cloud := s.Cloud()
	if s.Needs.Broker == "" || cloud.Spec.Messaging.URLSecretRef != nil || s.Context.HasSharedBroker() {
		return nil
	}
	return broker(cloud, s.SharedIdentity(), s.Needs.Broker)
}

// SharedBrokerIdentity labels the shared Rabbitmq and its Secrets.
func SharedBrokerIdentity(cloud *v1alpha1.OpenStack) labels.Identity {
	return Identity(cloud, "broker", "broker")
}

// SharedBroker returns the Rabbitmq that serves the whole cloud.
func SharedBroker(cloud *v1alpha1.OpenStack) *v1alpha1.Rabbitmq {
	c := service.Context{Cloud: cloud}
	shared := broker(cloud, SharedBrokerIdentity(cloud), service.SharedBroker)

	shared.Spec.Nodes = 1
	if c.HighlyAvailable() {
		shared.Spec.Nodes = 3
	}
	if certificate := SharedBrokerCertificate(cloud); certificate != nil {
		secret := v1alpha1.ObjectName(certificate.Secret)
		shared.Spec.TLS = &v1alpha1.RabbitmqTLS{SecretName: secret, AllowPlain: !c.RequiresTLS()}
	}
	return shared
}

// SharedBrokerCertificate returns nil for a cloud without TLS.
func SharedBrokerCertificate(cloud *v1alpha1.OpenStack) *ServerCertificate {
	c := service.Context{Cloud: cloud}
	if !c.ServesTLS() {
		return nil
	}
	hosts := c.ServerNames(service.BrokerServiceName(service.SharedBroker))
	return NewServerCertificate(SharedBrokerIdentity(cloud), "rabbitmq", hosts)
}

func broker(cloud *v1alpha1.OpenStack, id labels.Identity, name string) *v1alpha1.Rabbitmq {
	settings := cloud.Spec.Messaging.DeepCopy()
	built := &v1alpha1.Rabbitmq{
		ObjectMeta: id.Meta(name),
		Spec: v1alpha1.RabbitmqSpec{
			AuthSecret:   v1alpha1.ObjectName(service.BrokerLoginSecret(name)),
			Volume:       settings.Volume,
			PodSettings:  settings.PodSettings,
			Monitoring:   cloud.Spec.Monitoring,
			CommonLabels: cloud.Spec.CommonLabels,
		},
	}
	built.Annotations = workload.InheritedAnnotations(cloud)
	return built
}
