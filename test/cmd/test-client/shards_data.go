package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/redis/go-redis/v9"

	"github.com/flotilla/flotilla/test/internal/load"
)

const (
	largeKey = "data-large"
	// slotsPerPipeline keeps each server's share of a pipeline to some milliseconds.
	slotsPerPipeline = 128
)

// smallKeys returns the names of the small keys in a slot.
func smallKeys(data load.Data, slot int) []string {
	// An odd factor shuffles the slots, so that a few keys still reach every shard.
	first := slot * 6151 % load.Slots

	var keys []string
	for n := first; n < data.Keys; n += load.Slots {
		keys = append(keys, "data-"+slotTags()[slot]+strconv.Itoa(n))
	}
	return keys
}

func smallValue(key string) string {
	return "value of " + key
}

func largeValue(data load.Data) []byte {
	value := make([]byte, data.LargeKeyBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(value)
	return value
}

// connectForData reads load.Settings from standard input, and connects with them.
func connectForData(address string) (*redis.ClusterClient, load.Data, error) {
	var settings load.Settings
	if err := json.NewDecoder(os.Stdin).Decode(&settings); err != nil {
		return nil, load.Data{}, fmt.Errorf("reading the settings: %w", err)
	}
	cluster, err := connectShards(address, settings, longTimeout)
	return cluster, settings.Data, err
}

// forEachSlot has queue add the commands of each slot to a pipeline, and sends them. It repeats a pipeline that fails.
func forEachSlot(ctx context.Context, cluster *redis.ClusterClient, queue func(pipe redis.Pipeliner, slot int)) error {
	for first := 0; first < load.Slots; first += slotsPerPipeline {
		err := retry(ctx, func() error {
			pipe := cluster.Pipeline()
			for slot := first; slot < first+slotsPerPipeline; slot++ {
				queue(pipe, slot)
			}
			if _, err := pipe.Exec(ctx); err != nil {
				return fmt.Errorf("sending to slots %d to %d: %w", first, first+slotsPerPipeline-1, err)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fillShards writes the Data of the load.Settings on standard input.
func fillShards(ctx context.Context, address string) error {
	cluster, data, err := connectForData(address)
	if err != nil {
		return err
	}
	defer cluster.Close()

	err = forEachSlot(ctx, cluster, func(pipe redis.Pipeliner, slot int) {
		var pairs []string
		for _, key := range smallKeys(data, slot) {
			pairs = append(pairs, key, smallValue(key))
		}
		if len(pairs) > 0 {
			pipe.MSet(ctx, pairs)
		}
	})
	if err != nil || data.LargeKeyBytes == 0 {
		return err
	}

	if err := cluster.Set(ctx, largeKey, largeValue(data), 0).Err(); err != nil {
		return fmt.Errorf("writing %s: %w", largeKey, err)
	}
	return nil
}

// verifyShards fails unless the cluster has all that fillShards wrote with the same settings.
func verifyShards(ctx context.Context, address string) error {
	cluster, data, err := connectForData(address)
	if err != nil {
		return err
	}
	defer cluster.Close()

	return errors.Join(verifySmallKeys(ctx, cluster, data), verifyLargeKey(ctx, cluster, data))
}

func verifySmallKeys(ctx context.Context, cluster *redis.ClusterClient, data load.Data) error {
	replies := map[int]*redis.SliceCmd{}
	err := forEachSlot(ctx, cluster, func(pipe redis.Pipeliner, slot int) {
		if keys := smallKeys(data, slot); len(keys) > 0 {
			replies[slot] = pipe.MGet(ctx, keys...)
		}
	})
	if err != nil {
		return err
	}

	var wrong []string
	for slot := range load.Slots {
		for i, key := range smallKeys(data, slot) {
			if value := replies[slot].Val()[i]; value != smallValue(key) {
				wrong = append(wrong, fmt.Sprintf("%s in slot %d is %v", key, slot, value))
			}
		}
	}
	if len(wrong) > 0 {
		return fmt.Errorf("%d of %d keys are missing or wrong, from %q to %q",
			len(wrong), data.Keys, wrong[0], wrong[len(wrong)-1])
	}
	return nil
}

func verifyLargeKey(ctx context.Context, cluster *redis.ClusterClient, data load.Data) error {
	if data.LargeKeyBytes == 0 {
		return nil
	}

	value, err := cluster.Get(ctx, largeKey).Bytes()
	if err != nil {
		return fmt.Errorf("reading %s: %w", largeKey, err)
	}
	if !bytes.Equal(value, largeValue(data)) {
		return fmt.Errorf("%s has a wrong value, of %d bytes", largeKey, len(value))
	}
	return nil
}
