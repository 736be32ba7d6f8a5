package identity

import (
	"context"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/endpoints"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/services"
)

// SyncCatalog makes the catalog list wanted in region, and removes what it listed before.
// The region must exist.
func (s *Session) SyncCatalog(ctx context.Context, region string, wanted []Listing) error {
	seen, err := s.observe(ctx)
	if err != nil {
		return describe(err)
	}
	for _, change := range Plan(seen, region, wanted) {
		if err := s.act(ctx, region, change); err != nil {
			return describe(err)
		}
	}
	return nil
}

func (s *Session) observe(ctx context.Context) (seen []Entry, err error) {
	listed, err := all(ctx, services.List(s.client, nil), services.ExtractServices)
	if err != nil {
		return nil, err
	}
	points, err := all(ctx, endpoints.List(s.client, nil), endpoints.ExtractEndpoints)
	if err != nil {
		return nil, err
	}
	for _, each := range listed {
		entry := Entry{ID: each.ID, Name: each.Name, Type: each.Type, Ours: each.Description == marker}
		for _, point := range points {
			if point.ServiceID == each.ID {
				entry.Endpoints = append(entry.Endpoints, Endpoint{point.ID, point.Region, string(point.Availability), point.URL})
			}
		}
		seen = append(seen, entry)
	}
	return seen, nil
}

func (s *Session) act(ctx context.Context, region string, change Change) error {
	switch {
	case change.Remove:
		return services.Delete(ctx, s.client, change.ID).ExtractErr()
	case change.ID == "":
		created, err := services.Create(ctx, s.client, services.CreateOpts{Type: change.Type, Name: change.Name, Description: marker}).Extract()
		if err != nil {
			return err
		}
		change.ID = created.ID
	case change.Mark:
		if err := services.Update(ctx, s.client, change.ID, services.UpdateOpts{Type: change.Type, Description: new(marker)}).Err; err != nil {
			return err
		}
	}
	for _, point := range change.Endpoints {
		var err error
		switch {
		case point.ID == "":
			err = endpoints.Create(ctx, s.client, endpoints.CreateOpts{
				Name: change.Name, ServiceID: change.ID, Region: region, Availability: gophercloud.Availability(point.Interface), URL: point.URL,
			}).Err
		case point.URL == "":
			err = endpoints.Delete(ctx, s.client, point.ID).ExtractErr()
		default:
			err = endpoints.Update(ctx, s.client, point.ID, endpoints.UpdateOpts{URL: point.URL}).Err
		}
		if err != nil {
			return err
		}
	}
	return nil
}
