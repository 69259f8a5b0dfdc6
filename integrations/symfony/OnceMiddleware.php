<?php

namespace App\Turnout;

use Doctrine\DBAL\Connection;
use Symfony\Component\Messenger\Envelope;
use Symfony\Component\Messenger\Middleware\MiddlewareInterface;
use Symfony\Component\Messenger\Middleware\StackInterface;
use Symfony\Component\Messenger\Stamp\ConsumedByWorkerStamp;

/**
 * Skips a message that this consumer or a Java worker has already handled. List it after
 * doctrine_transaction.
 */
final class OnceMiddleware implements MiddlewareInterface
{
    private Connection $db;
    private array $workers;
    private ?Once $current = null;

    /** @param array<class-string, string> $workers the name in Worker.named(), by message class */
    public function __construct(Connection $db, array $workers)
    {
        $this->db = $db;
        $this->workers = $workers;
    }

    public function handle(Envelope $envelope, StackInterface $stack): Envelope
    {
        $type = get_class($envelope->getMessage());
        if (! isset($this->workers[$type]) || ! $envelope->last(ConsumedByWorkerStamp::class)) {
            return $stack->next()->handle($envelope, $stack);
        }
        $once = new Once($this->workers[$type], $type, self::id($envelope));
        if (! $once->claim($this->db->getNativeConnection())) {
            return $envelope;
        }
        $this->current = $once;
        try {
            return $stack->next()->handle($envelope, $stack);
        } finally {
            $this->current = null;
        }
    }

    /** For a handler's outside calls: the same as the Java job's idempotencyKey(). */
    public function idempotencyKey(string $purpose): string
    {
        return $this->current ? $this->current->idempotencyKey($purpose) : bin2hex(random_bytes(32));
    }

    /** A message without a producer's id has its transport's number, which a later one can get again. */
    private static function id(Envelope $envelope): string
    {
        $id = OutcomeSubscriber::stampedId($envelope);

        return $id === null || preg_match('/^\d{1,20}(-\d+)?$/', $id) ? bin2hex(random_bytes(16)) : $id;
    }
}
