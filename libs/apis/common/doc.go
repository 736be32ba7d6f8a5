// Package common holds the parts that every Flotilla kind shares: status, pod
// settings and monitoring.
//
// +kubebuilder:object:generate=true
package common
