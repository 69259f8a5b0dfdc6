<?php

namespace App\Turnout;

use Illuminate\Contracts\Queue\Job;
use Illuminate\Contracts\Queue\Queue as QueueContract;
use Illuminate\Contracts\Queue\ShouldBeUnique;
use Illuminate\Database\Events\QueryExecuted;
use Illuminate\Queue\Events\JobExceptionOccurred;
use Illuminate\Queue\Events\JobFailed;
use Illuminate\Queue\Events\JobProcessed;
use Illuminate\Queue\Events\JobProcessing;
use Illuminate\Queue\Events\Looping;
use Illuminate\Queue\Events\WorkerStopping;
use Illuminate\Queue\Jobs\SyncJob;
use Illuminate\Queue\Queue;
use Illuminate\Queue\RedisQueue;
use Illuminate\Support\ServiceProvider;

/** Records the outcome of every attempt at a queued job, for Turnout. */
final class OutcomeProvider extends ServiceProvider
{
    /** The framework's jobs that only carry one of the application's classes. */
    private const WRAPPERS = [
        'Illuminate\Events\CallQueuedListener',
        'Illuminate\Notifications\SendQueuedNotifications',
        'Illuminate\Mail\SendQueuedMailable',
        'Illuminate\Broadcasting\BroadcastEvent',
    ];

    private const SETTINGS = ['version', 'inert', 'route', 'outcomes', 'outcomes_token', 'outcomes_ca', 'keep_outcomes'];

    /** A worker that blocks on its queue for longer posts its last outcomes first. */
    private const LONGEST_BLOCK_S = 5;

    private ?Job $job = null;
    private ?Attempt $attempt = null;
    private ?CaptureListeners $capture = null;

    /** With a cached configuration Laravel reads no .env, so these settings go into that cache. */
    public function register(): void
    {
        $config = $this->app['config'];
        $variables = [];
        // config:cache boots a second application, which must not see the old cache's values.
        Attempt::useDefaults([]);
        foreach (self::SETTINGS as $setting) {
            $name = 'TURNOUT_'.strtoupper($setting);
            $variables[$name] = Attempt::variable($name) ?? $config->get("queue.turnout_$setting");
            $config->set("queue.turnout_$setting", $variables[$name]);
        }
        Attempt::useDefaults($variables);
        // Before any provider boots, and so before one can have made a Guzzle client.
        if ($config->get('queue.turnout_route') !== null && $this->app->runningInConsole()) {
            $this->capture = Attempt::quietly(fn () => new CaptureListeners($this->app));
        }
    }

    public function boot(): void
    {
        Queue::createPayloadUsing(function ($connection, $queue, array $payload): array {
            $job = is_array($payload['data']) ? $payload['data']['command'] ?? null : null;

            return array_filter([
                // Nothing else in the payload shows that a job holds a lock which only Laravel releases.
                'turnout_unique' => $job instanceof ShouldBeUnique,
                // Horizon's Retry replaces the uuid, and copies the rest.
                'turnout_id' => class_exists('Laravel\Horizon\Horizon') ? $payload['uuid'] ?? null : null,
            ]);
        });

        $this->on([JobProcessing::class], fn ($event) => $this->begin($event->job));
        $this->on(
            [JobProcessed::class, JobExceptionOccurred::class, JobFailed::class],
            fn ($event) => $this->end($event->job, $event->exception ?? null)
        );
        $this->on([QueryExecuted::class], fn ($query) => $this->attempt && $this->attempt->spend('db_ms', $query->time ?? 0));
        // A worker only stops in the middle of a job to kill itself at the job's timeout.
        $this->on([WorkerStopping::class], function (): void {
            Attempt::abandonAll('Timeout');
            // Its SIGKILL runs no shutdown function.
            Attempt::flush();
        });
        $this->on([Looping::class], fn ($event) => $this->beforePop($event->connectionName, $event->queue));
    }

    /** The id under which Turnout knows a job. It stays the same through Horizon's Retry. */
    private static function messageId(Job $job): string
    {
        $payload = $job->payload();

        return (string) (isset($payload['retry_of'])
            ? $payload['turnout_id'] ?? $payload['retry_of']
            : $payload['uuid'] ?? $payload['id'] ?? $job->getJobId());
    }

    /** No post moves on while the worker blocks, so it first waits here, until a job arrives. */
    private function beforePop(string $connection, ?string $queues): void
    {
        Attempt::poll();
        $config = $this->app['config']["queue.connections.$connection"];
        $blockFor = $config['block_for'] ?? null;
        $forEver = $blockFor !== null && (float) $blockFor === 0.0 && $config['driver'] === 'redis';
        if ($forEver || $blockFor > self::LONGEST_BLOCK_S) {
            Attempt::flushWhile(fn () => ! $this->hasReadyJob($this->app['queue']->connection($connection), (string) $queues));
        }
    }

    private function hasReadyJob(QueueContract $driver, string $queues): bool
    {
        foreach (explode(',', $queues) as $queue) {
            if (method_exists($driver, 'pendingSize')) {
                $ready = $driver->pendingSize($queue);
            } else {
                $ready = $driver instanceof RedisQueue ? $driver->getConnection()->llen($driver->getQueue($queue)) : $driver->size($queue);
            }
            if ($ready > 0) {
                return true;
            }
        }

        return false;
    }

    private function on(array $events, callable $listener): void
    {
        // Returns nothing: false would keep the event from the application's own listeners.
        $this->app['events']->listen($events, function ($event) use ($listener): void {
            Attempt::quietly(fn () => $listener($event));
        });
    }

    private function begin(Job $job): void
    {
        if ($job instanceof SyncJob) {
            return;
        }
        $payload = $job->payload();
        $class = $payload['data']['commandName'] ?? null;
        $named = $payload['displayName'] ?? explode('@', $payload['job'])[0];
        $id = self::messageId($job);
        $queue = basename((string) $job->getQueue()); // on SQS it is a URL
        $this->job = $job;
        $this->attempt = new Attempt(
            $this->app['config']['queue.turnout_outcomes'] ?? $this->app->storagePath().'/logs/turnout',
            $queue,
            [
                'message_id' => $id,
                'job_type' => $class === null || in_array($class, self::WRAPPERS, true) ? $named : $class,
                // On Beanstalkd this asks the server, which forgets the job once it is deleted.
                'attempt' => $job->attempts(),
                'trace_id' => $payload['trace_id'] ?? explode('-', $payload['traceparent'] ?? '')[1] ?? null,
                'version' => $this->app['config']['queue.turnout_version'],
                'inert' => $this->app['config']['queue.turnout_inert'],
                'db_ms' => 0,
            ]
        );
        $route = $this->capture ? Capture::routeOf($queue, $this->app['config']['queue.turnout_route']) : null;
        if ($route !== null) {
            $this->attempt->capture($this->capture->begin($route, $id));
        } elseif ($this->capture) {
            Capture::unmarkLeftOver();
        }
    }

    private function end(Job $job, ?\Throwable $error): void
    {
        if ($job !== $this->job) {
            return;
        }
        if ($job->hasFailed() || ($error && $job->isDeleted() && ! $job->isReleased())) {
            $outcome = 'failed';
        } else {
            $outcome = $error || $job->isReleased() ? 'retry' : 'success';
        }
        // At a timeout this runs in a signal handler, perhaps in the middle of a query.
        if ($error instanceof \Illuminate\Queue\MaxAttemptsExceededException) {
            $this->attempt->dropCapture();
        }
        $this->attempt->end($outcome, $error ? get_class($error) : null);
        $this->job = $this->attempt = null;
    }
}
