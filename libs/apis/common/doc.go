// Package common holds the parts that every Flotilla kind shares: its status, its conditions and their
// reasons, its pod settings and its monitoring settings. Start reading at [Resource] in status.go.
//
// +kubebuilder:object:generate=true
package common
