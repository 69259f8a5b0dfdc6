<?php

namespace App\Turnout;

use Illuminate\Contracts\Container\Container;
use Illuminate\Contracts\Queue\ShouldBeEncrypted;
use Illuminate\Mail\Events\MessageSent;
use Illuminate\Notifications\Events\NotificationSent;
use Illuminate\Queue\Queue;

/** Connects Capture to Laravel's database, mail, notifications and queues. OutcomeProvider starts it. */
final class CaptureListeners
{
    private const FRAMEWORK_PROPERTIES = [
        'job', 'connection', 'queue', 'chainConnection', 'chainQueue', 'chainCatchCallbacks', 'chained', 'delay', 'afterCommit',
        'middleware', 'batchId', 'tries', 'timeout', 'backoff', 'maxExceptions', 'failOnTimeout', 'shouldBeEncrypted', 'deleteWhenMissingModels',
    ];

    /** These channels show as a mail, or as a row. */
    private const SEEN_ELSEWHERE = ['mail', 'database'];

    private Container $app;

    public function __construct(Container $app)
    {
        $this->app = $app;
        GuzzleCalls::install();
        $this->on(MessageSent::class, fn ($event) => $this->mailed($event->message));
        $this->on(NotificationSent::class, fn ($event) => $this->notified($event));
        Queue::createPayloadUsing(function ($connection, $queue, array $payload): array {
            Attempt::quietly(fn () => $this->dispatched($connection, $payload));

            return [];
        });
    }

    /** Marks the default connection, which is where Eloquent writes unless a model names another. */
    public function begin(string $route, string $messageId): Capture
    {
        return Capture::begin($route, $messageId, function (string $sql, array $arguments) {
            $db = $this->app['db']->connection();
            // On PostgreSQL an error would spoil a transaction that a job has left open.
            if ($db->transactionLevel() > 0) {
                return null;
            }

            return strpos($sql, 'CALL') === 0 ? $db->statement($sql, $arguments) : current((array) $db->selectOne($sql, $arguments, false));
        }, fn () => $this->app['db']->connection()->getPdo(), fn () => $this->app['db']->connection()->getRawPdo() instanceof \PDO);
    }

    private function on(string $event, callable $listener): void
    {
        // Returns nothing: false would keep the mail from being sent.
        $this->app['events']->listen($event, function ($event) use ($listener): void {
            Attempt::quietly(fn () => $listener($event));
        });
    }

    private function mailed(object $message): void
    {
        Capture::effect('mail', fn () => [
            'to' => self::addresses($message->getTo()),
            'cc' => self::addresses($message->getCc()),
            'bcc' => self::addresses($message->getBcc()),
            'subject' => $message->getSubject(),
        ]);
    }

    /** Swift Mailer gives names by address, and Symfony's mailer a list of objects. */
    private static function addresses(?array $recipients): string
    {
        $addresses = [];
        foreach ($recipients ?? [] as $key => $recipient) {
            $addresses[] = is_object($recipient) ? $recipient->getAddress() : $key;
        }

        return implode(', ', $addresses);
    }

    private function notified(NotificationSent $event): void
    {
        if (! in_array($event->channel, self::SEEN_ELSEWHERE, true)) {
            Capture::effect('notification', fn () => [
                'class' => get_class($event->notification),
                'channel' => $event->channel,
                'to' => method_exists($event->notifiable, 'getKey') ? $event->notifiable->getKey() : null,
            ]);
        }
    }

    private function dispatched(?string $connection, array $payload): void
    {
        // A job that runs at once is part of this attempt, and is recorded by what it does.
        if ($connection !== null && $this->app['config']["queue.connections.$connection.driver"] !== 'sync') {
            $job = is_array($payload['data']) ? $payload['data']['command'] ?? null : null;
            Capture::effect('job', fn () => [
                'class' => $payload['displayName'],
                'data' => is_object($job) && ! $job instanceof ShouldBeEncrypted && empty($job->shouldBeEncrypted)
                    ? Capture::properties($job, self::FRAMEWORK_PROPERTIES)
                    : null,
            ]);
        }
    }
}
