<?php

namespace App\Turnout;

use Doctrine\DBAL\Connection;
use Symfony\Component\EventDispatcher\EventDispatcherInterface;
use Symfony\Component\EventDispatcher\EventSubscriberInterface;
use Symfony\Component\HttpKernel\KernelInterface;
use Symfony\Component\Messenger\Bridge\Amqp\Transport\AmqpReceivedStamp;
use Symfony\Component\Messenger\Bridge\Redis\Transport\RedisReceivedStamp;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Event\AbstractWorkerMessageEvent;
use Symfony\Component\Messenger\Event\SendMessageToTransportsEvent;
use Symfony\Component\Messenger\Event\WorkerMessageFailedEvent;
use Symfony\Component\Messenger\Event\WorkerMessageHandledEvent;
use Symfony\Component\Messenger\Event\WorkerMessageReceivedEvent;
use Symfony\Component\Messenger\Event\WorkerRunningEvent;
use Symfony\Component\Messenger\EventListener\SendFailedMessageForRetryListener;
use Symfony\Component\Messenger\EventListener\SendFailedMessageToFailureTransportListener;
use Symfony\Component\Messenger\Exception\HandlerFailedException;
use Symfony\Component\Messenger\Stamp\RedeliveryStamp;
use Symfony\Component\Messenger\Stamp\SentToFailureTransportStamp;
use Symfony\Component\Messenger\Stamp\SerializerStamp;
use Symfony\Component\Messenger\Stamp\TransportMessageIdStamp;

/**
 * Records the outcome of every attempt at a message, for Turnout. Producers need it too.
 *
 * Messenger has no id that survives a retry, so this adds one. It rides in a SerializerStamp's
 * context, because a worker drops any message with a stamp whose class it does not have.
 */
final class OutcomeSubscriber implements EventSubscriberInterface
{
    private const ID = 'turnout_id';
    private const FAILED_ON = 'turnout_failed_on';
    private const SENT_TO = 'turnout_sent_to';

    private string $destination;
    private ?Connection $database;

    /** @var array<int, Attempt> by message; a batch handler keeps several open */
    private array $attempts = [];

    public function __construct(KernelInterface $kernel, ?Connection $database = null)
    {
        $this->database = $database;
        if (Attempt::route() !== null && PHP_SAPI === 'cli') {
            Attempt::quietly(fn () => GuzzleCalls::install());
        }
        $this->destination = Attempt::variable('TURNOUT_OUTCOMES') ?? $kernel->getLogDir().'/turnout';
    }

    public static function getSubscribedEvents(): array
    {
        // After the listeners that skip a message, and around the one that sends a retry (100).
        return [
            SendMessageToTransportsEvent::class => ['identify', -1000],
            WorkerMessageReceivedEvent::class => [['startAnew', -999], ['begin', -1000]],
            WorkerMessageHandledEvent::class => ['end', 50],
            WorkerMessageFailedEvent::class => [['noteTransport', 150], ['end', 50]],
            WorkerRunningEvent::class => 'poll',
        ];
    }

    public function poll(): void
    {
        Attempt::poll();
    }

    public function identify(SendMessageToTransportsEvent $event): void
    {
        Attempt::quietly(function () use ($event): void {
            $envelope = $event->getEnvelope();
            if (self::stampedId($envelope) === null) {
                $sources = method_exists($event, 'getSenders') ? [self::SENT_TO => array_keys($event->getSenders())] : [];
                $event->setEnvelope($envelope->with(self::stamp($envelope, [self::ID => bin2hex(random_bytes(16))] + $sources)));
            }
        });
    }

    public function begin(WorkerMessageReceivedEvent $event): void
    {
        $event->shouldHandle() && Attempt::quietly(function () use ($event): void {
            $envelope = $event->getEnvelope();
            $id = self::stampedId($envelope);
            if ($id === null) {
                // Its producer has no hook yet. From here on its retries keep this id.
                $id = self::transportId($envelope) ?: bin2hex(random_bytes(16));
                $event->addStamps(self::stamp($envelope, [self::ID => $id]));
            }
            $attempt = $this->attempts[spl_object_id($envelope->getMessage())] = new Attempt($this->destination, $event->getReceiverName(), [
                'message_id' => $id,
                'job_type' => get_class($envelope->getMessage()),
                'attempt' => RedeliveryStamp::getRetryCountFromEnvelope($envelope) + 1,
            ]);
            $route = Attempt::route() === null ? null : Capture::routeOf($event->getReceiverName(), Attempt::route());
            if ($route !== null && $this->database !== null) {
                $attempt->capture(Capture::begin(
                    $route,
                    $id,
                    fn (string $sql, array $arguments) => $this->query($sql, $arguments),
                    fn () => method_exists($this->database, 'getNativeConnection') ? $this->database->getNativeConnection() : null,
                    fn () => $this->database->isConnected()
                ));
            } elseif (Attempt::route() !== null) {
                Capture::unmarkLeftOver();
            }
        });
    }

    private function query(string $sql, array $arguments)
    {
        // On PostgreSQL an error would spoil a transaction that a handler has left open.
        if ($this->database->isTransactionActive()) {
            return null;
        }

        return strpos($sql, 'CALL') === 0 ? $this->database->executeStatement($sql, $arguments) : $this->database->fetchOne($sql, $arguments);
    }

    public function end(AbstractWorkerMessageEvent $event): void
    {
        $message = spl_object_id($event->getEnvelope()->getMessage());
        $attempt = $this->attempts[$message] ?? null;
        unset($this->attempts[$message]);
        if ($attempt && $event instanceof WorkerMessageFailedEvent) {
            $error = $event->getThrowable();
            $cause = $error instanceof HandlerFailedException ? $error->getPrevious() : null;
            $attempt->end($event->willRetry() ? 'retry' : 'failed', get_class($cause ?? $error));
        } elseif ($attempt) {
            $attempt->end('success');
        }
    }

    /** A retry does not say whose tries it has used. */
    public function noteTransport(WorkerMessageFailedEvent $event): void
    {
        Attempt::quietly(function () use ($event): void {
            if ((self::context($event->getEnvelope())[self::FAILED_ON] ?? null) !== $event->getReceiverName()) {
                $event->addStamps(self::stamp($event->getEnvelope(), [self::FAILED_ON => $event->getReceiverName()]));
            }
        });
    }

    /**
     * Takes the stamps of earlier failures off a replayed or reclaimed message, which Turnout cannot do if it is signed.
     * With them Messenger would pick the handler of the transport where it failed, count its retries, or drop it.
     */
    public function startAnew(WorkerMessageReceivedEvent $event, string $name, EventDispatcherInterface $dispatcher): void
    {
        Attempt::quietly(function () use ($event, $dispatcher): void {
            $envelope = $event->getEnvelope();
            $receiver = $event->getReceiverName();
            // An application that adds this stamp to have a message dropped lacks the failure transport's count of 0.
            $counts = array_map(fn (RedeliveryStamp $stamp) => $stamp->getRetryCount(), $envelope->all(RedeliveryStamp::class));
            $replayed = $envelope->last(SentToFailureTransportStamp::class) && in_array(0, $counts, true);
            if (($replayed || ($counts && self::changedSides($envelope, $receiver))) && ! self::isFailureTransport($receiver, $dispatcher)) {
                $fresh = $envelope->withoutAll(SentToFailureTransportStamp::class)->withoutAll(RedeliveryStamp::class);
                // The event has no method that removes a stamp.
                \Closure::bind(fn () => $this->envelope = $fresh, $event, AbstractWorkerMessageEvent::class)();
            }
        });
    }

    /** A retry that moves between the source and a side is the same work, and keeps its count. */
    private static function changedSides(Envelope $envelope, string $receiver): bool
    {
        $context = self::context($envelope);
        $failedOn = $context[self::FAILED_ON] ?? $receiver;

        return $failedOn !== $receiver
            && isset($context[self::SENT_TO])
            && ! array_intersect([$failedOn, $receiver], $context[self::SENT_TO]);
    }

    /** Only two of Messenger's listeners know: one has the transports by name, the other the failure transports. */
    private static function isFailureTransport(string $name, EventDispatcherInterface $dispatcher): bool
    {
        $transport = null;
        $failureTransports = [];
        foreach (array_column(array_filter($dispatcher->getListeners(WorkerMessageFailedEvent::class), 'is_array'), 0) as $listener) {
            if ($listener instanceof SendFailedMessageForRetryListener) {
                $transport = \Closure::bind(fn () => $this->sendersLocator, $listener, SendFailedMessageForRetryListener::class)()->get($name);
            } elseif ($listener instanceof SendFailedMessageToFailureTransportListener) {
                $senders = \Closure::bind(fn () => $this->failureSenders, $listener, SendFailedMessageToFailureTransportListener::class)();
                $failureTransports = array_map([$senders, 'get'], array_keys($senders->getProvidedServices()));
            }
        }

        return in_array($transport, $failureTransports, true);
    }

    /** Looks where Turnout's reader does, in the same order. */
    public static function stampedId(Envelope $envelope): ?string
    {
        return self::context($envelope)[self::ID] ?? $envelope->last('App\IdStamp')->messageId ?? null;
    }

    private static function transportId(Envelope $envelope): string
    {
        if ($amqp = $envelope->last(AmqpReceivedStamp::class)) {
            return (string) $amqp->getAmqpEnvelope()->getMessageId();
        }
        $stamp = $envelope->last(RedisReceivedStamp::class) ?? $envelope->last(TransportMessageIdStamp::class);

        return $stamp ? (string) $stamp->getId() : '';
    }

    private static function stamp(Envelope $envelope, array $context): SerializerStamp
    {
        return new SerializerStamp($context + self::context($envelope));
    }

    private static function context(Envelope $envelope): array
    {
        $stamp = $envelope->last(SerializerStamp::class);

        return $stamp ? $stamp->getContext() : [];
    }
}
