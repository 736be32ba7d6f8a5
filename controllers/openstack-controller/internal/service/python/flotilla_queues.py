"""Uses a queue or an exchange that exists as it is, whether durable or not.

RabbitMQ refuses a declaration that differs in that, and oslo.messaging then gives up. With this, pods that ask for
durable queues work beside pods that do not. What is not durable goes when the broker restarts, and is then made durable.
"""

from flotilla_patch import after_import


def _tolerant(declare, refusal):
    def declare_as_it_exists(channel, *args, **options):
        if "durable" in options and not options.get("passive"):
            # A refusal closes the channel, and with it the consumers and the confirmations that it has.
            with channel.connection.channel() as trial:
                try:
                    declare(trial, *args, **{**options, "nowait": False})
                except refusal as error:
                    # Any other refusal comes again below.
                    if "inequivalent arg 'durable'" in str(error):
                        options["durable"] = not options["durable"]
        return declare(channel, *args, **options)

    return declare_as_it_exists


@after_import("amqp.channel")
def _patch(module):
    channel = module.Channel
    channel.exchange_declare = _tolerant(channel.exchange_declare, module.ChannelError)
    channel.queue_declare = _tolerant(channel.queue_declare, module.ChannelError)
