package broker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	amqp "github.com/rabbitmq/amqp091-go"
)

// MetricsPort is where a broker serves its metrics.
const MetricsPort = 15692

// Move takes the queued messages of an OpenStack service from the broker that it had to its new virtual host.
type Move struct {
	From, To Endpoint
	// FromIP is the address of the old broker's pod.
	FromIP string
	// Exchanges are those through which the service may send to its queues.
	Exchanges []string
}

// Prepare creates the old broker's queues in the new virtual host. Pods that have moved can then send to those that
// have not: a message for which there is no queue would be dropped.
func (m Move) Prepare(ctx context.Context) error {
	queues, err := m.listQueues(ctx)
	if err != nil {
		return err
	}
	return m.To.withConnection(func(to *amqp.Connection) error {
		for _, queue := range queues {
			if err := m.ensureQueue(to, queue); err != nil {
				return fmt.Errorf("creating queue %s: %w", queue, err)
			}
		}
		return nil
	})
}

// Drain moves messages for a few seconds, and reports whether the old broker has none left. A message is removed only
// once the new broker has confirmed it, so after a crash it may arrive twice, but it is never lost.
func (m Move) Drain(ctx context.Context) (done bool, err error) {
	queues, err := m.listQueues(ctx)
	if err != nil {
		return false, err
	}

	deadline := time.Now().Add(timeout)
	err = m.From.withConnection(func(from *amqp.Connection) error {
		return m.To.withConnection(func(to *amqp.Connection) error {
			for _, queue := range queues {
				if err := m.drainQueue(ctx, from, to, queue, deadline); err != nil {
					return fmt.Errorf("moving the messages of queue %s: %w", queue, err)
				}
			}
			return nil
		})
	})
	if errors.Is(err, errOutOfTime) {
		return false, nil
	}
	return err == nil, err
}

var errOutOfTime = errors.New("the rest has to wait for the next call")

// listQueues reads the names from the metrics, because the old broker has no management API. It leaves out the queues
// of replies and broadcasts, which mean nothing to any process but the one that made them.
func (m Move) listQueues(ctx context.Context) ([]string, error) {
	address := "http://" + net.JoinHostPort(m.FromIP, strconv.Itoa(MetricsPort))
	const path = "/metrics/detailed?family=queue_coarse_metrics"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+path, nil)
	if err != nil {
		return nil, fmt.Errorf("preparing to list the queues: %w", err)
	}
	_, body, err := send(request, nil)
	if err != nil {
		return nil, fmt.Errorf("listing the queues: the broker %w", err)
	}

	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("reading the list of queues: %w", err)
	}

	var queues []string
	for _, metric := range families["rabbitmq_detailed_queue_messages"].GetMetric() {
		labels := map[string]string{}
		for _, label := range metric.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		queue := labels["queue"]
		ofOneProcess := strings.HasPrefix(queue, "reply_") || strings.Contains(queue, "_fanout_")
		if labels["vhost"] == m.From.VirtualHost && !ofOneProcess {
			queues = append(queues, queue)
		}
	}
	slices.Sort(queues)
	return queues, nil
}

// ensureQueue declares a queue as oslo.messaging does, and binds it by its own name.
func (m Move) ensureQueue(to *amqp.Connection, queue string) error {
	channel, err := to.Channel()
	if err != nil {
		return fmt.Errorf("opening a channel: %w", err)
	}
	defer channel.Close()

	const durable = true
	quorum := amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeQuorum}
	_, err = channel.QueueDeclare(queue, durable, false, false, false, quorum)
	if hasCode(err, amqp.PreconditionFailed) {
		// The service has declared it already, with options from the user.
		return nil
	}
	if err != nil {
		return fmt.Errorf("declaring it: %w", err)
	}

	for _, exchange := range m.Exchanges {
		if err := channel.ExchangeDeclare(exchange, amqp.ExchangeTopic, durable, false, false, false, nil); err != nil {
			return fmt.Errorf("declaring exchange %s: %w", exchange, err)
		}
		if err := channel.QueueBind(queue, queue, exchange, false, nil); err != nil {
			return fmt.Errorf("binding it to exchange %s: %w", exchange, err)
		}
	}
	return nil
}

func (m Move) drainQueue(ctx context.Context, from, to *amqp.Connection, queue string, deadline time.Time) error {
	source, err := from.Channel()
	if err != nil {
		return fmt.Errorf("opening a channel to the old broker: %w", err)
	}
	defer source.Close()

	state, err := source.QueueDeclarePassive(queue, false, false, false, false, nil)
	switch {
	case hasCode(err, amqp.NotFound):
		return nil
	case err != nil:
		return fmt.Errorf("counting them: %w", err)
	case state.Consumers > 0:
		// The messages that a consumer holds are not counted, and return to the queue if it fails.
		return errors.New("a client still reads from it; move that to the shared broker")
	case state.Messages == 0:
		return nil
	}

	if err := m.ensureQueue(to, queue); err != nil {
		return err
	}
	target, err := to.Channel()
	if err != nil {
		return fmt.Errorf("opening a channel to the new broker: %w", err)
	}
	defer target.Close()
	if err := target.Confirm(false); err != nil {
		return fmt.Errorf("asking for confirmations: %w", err)
	}

	for time.Now().Before(deadline) {
		if moved, err := moveMessage(ctx, source, target, queue); err != nil || !moved {
			return err
		}
	}
	return errOutOfTime
}

// moveMessage reports false if the queue is empty.
func moveMessage(ctx context.Context, source, target *amqp.Channel, queue string) (bool, error) {
	message, found, err := source.Get(queue, false)
	if err != nil {
		return false, fmt.Errorf("reading a message: %w", err)
	}
	if !found {
		return false, nil
	}

	confirmation, err := target.PublishWithDeferredConfirmWithContext(ctx, "", queue, false, false, amqp.Publishing{
		Headers:         message.Headers,
		ContentType:     message.ContentType,
		ContentEncoding: message.ContentEncoding,
		DeliveryMode:    amqp.Persistent,
		Expiration:      message.Expiration,
		Body:            message.Body,
	})
	if err != nil {
		return false, fmt.Errorf("sending a message: %w", err)
	}
	if !confirmation.Wait() {
		return false, errors.New("the new broker has not confirmed a message")
	}

	if err := message.Ack(false); err != nil {
		return false, fmt.Errorf("removing a message that has been moved: %w", err)
	}
	return true, nil
}

func hasCode(err error, code int) bool {
	refusal, refused := errors.AsType[*amqp.Error](err)
	return refused && refusal.Code == code
}
