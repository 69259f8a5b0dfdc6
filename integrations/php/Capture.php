<?php

namespace App\Turnout;

/**
 * Marks the database session of one attempt, so that Turnout's triggers journal its changes, and
 * records its calls, mail and jobs. It never throws.
 */
final class Capture
{
    private const MOST_CALLS = 100;
    private const MOST_TOTAL_BYTES = 512 << 10;
    private const PAUSE_AFTER_FAILURE_S = 5;

    private static ?self $current = null;
    /** The last attempt, while its session may still be marked. */
    private static ?self $leftOver = null;
    private static float $failedAt = -INF;
    private static bool $warned = false;

    /** @var callable(string, array): mixed */
    private $query;
    /** @var callable(): bool */
    private $isConnected;
    /** Null if the router does not want this message recorded. */
    private ?string $mark = null;
    /** @var list<Call|array> */
    private array $effects = [];

    private function __construct(callable $query, callable $isConnected)
    {
        $this->query = $query;
        $this->isConnected = $isConnected;
    }

    /**
     * The route of a queue, from a setting such as "orders" or "orders.legacy=orders,mail.legacy=mail".
     */
    public static function routeOf(string $queue, ?string $setting): ?string
    {
        $route = null;
        foreach (array_filter(array_map('trim', explode(',', (string) $setting))) as $entry) {
            $parts = array_map('trim', explode('=', $entry, 2));
            if (count($parts) === 2 && $parts[0] === $queue) {
                return $parts[1];
            }
            $route = count($parts) === 1 ? $parts[0] : $route;
        }

        return $route;
    }

    /**
     * Call it outside any transaction. Attempts that overlap, as in a batch, are not recorded.
     *
     * @param callable(string, array): mixed $query runs SQL on the job's connection, and returns the first value
     * @param callable(): mixed $native gives that connection's PDO
     * @param callable(): bool $isConnected
     */
    public static function begin(string $route, string $messageId, callable $query, callable $native, callable $isConnected): self
    {
        $capture = new self($query, $isConnected);
        $overlapped = self::$current;
        self::$current = $capture;
        if ($overlapped !== null) {
            $overlapped->mark = null;
            $capture->run('SELECT turnout_begin(?, NULL, NULL)', fn () => [$route]);
        } elseif (microtime(true) - self::$failedAt > self::PAUSE_AFTER_FAILURE_S) {
            $capture->mark = $capture->run('SELECT turnout_begin(?, ?, ?)', fn () => [$route, $messageId, self::serverPid($native())]) ?: null;
            self::$leftOver = $capture->mark === null ? null : $capture;
        }

        return $capture;
    }

    /**
     * Notes an HTTP call of the running attempt. Null where its contents are not wanted.
     *
     * @param callable(): Call $describe
     */
    public static function call(callable $describe): ?Call
    {
        $capture = self::$current;
        if ($capture === null || self::isSending()) {
            return null;
        }
        $call = $capture->mark === null || count($capture->effects) > self::MOST_CALLS ? null : Attempt::quietly($describe);
        $capture->add($call ?? ['type' => 'http']);

        return $call;
    }

    /**
     * Notes a mail, notification or job. A message that is not recorded only counts it.
     *
     * @param callable(): array $fields
     */
    public static function effect(string $type, callable $fields): void
    {
        $capture = self::$current;
        if ($capture !== null) {
            $given = $capture->mark === null ? [] : Attempt::quietly($fields) ?? [];
            $capture->add(['type' => $type] + array_filter($given, fn ($value) => $value !== null && $value !== '' && $value !== []));
        }
    }

    /** A mail's or notification's own HTTP calls are no calls of the job's. */
    private static function isSending(): bool
    {
        return (bool) preg_grep(
            '/^(Illuminate.Mail.Mailer|Illuminate.Notifications.NotificationSender|Symfony.Component.(Mailer|Notifier).Transport.Abstract)/',
            array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'class')
        );
    }

    /** Call before a job that is not captured, whose changes would otherwise join an abandoned recording. */
    public static function unmarkLeftOver(): void
    {
        $capture = self::$leftOver;
        self::$leftOver = null;
        $capture && $capture->run('SELECT turnout_begin(NULL, NULL, NULL)', fn () => []);
    }

    /**
     * A job's or message's own values, by property. A model stands for its key.
     *
     * @param list<string> $leftOut the framework's properties
     */
    public static function properties(object $job, array $leftOut = []): array
    {
        $values = [];
        foreach ((array) $job as $name => $value) {
            $name = substr((string) $name, strrpos("\0$name", "\0"));
            $value = is_object($value) && method_exists($value, 'getQueueableId') ? $value->getQueueableId() : $value;
            $value = $value instanceof \DateTimeInterface ? $value->format(DATE_RFC3339) : $value;
            if (! in_array($name, $leftOut, true) && (is_scalar($value) || is_array($value) || $value instanceof \UnitEnum)) {
                $values[$name] = $value instanceof \UnitEnum ? $value->name : $value;
            }
        }
        $json = json_encode($values, JSON_PARTIAL_OUTPUT_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES);

        return json_decode((new Redaction([]))->text((string) $json), true) ?? [];
    }

    /** @param Call|array $effect */
    private function add($effect): void
    {
        if (count($this->effects) < 10 * self::MOST_CALLS) {
            $this->effects[] = $effect;
        }
    }

    /**
     * Ends the recording, after the job's transaction.
     *
     * @return list<array> the attempt's effects, for its outcome line
     */
    public function finish(string $outcome): array
    {
        self::$current = self::$current === $this ? null : self::$current;
        $calls = array_values(array_filter($this->effects, fn ($effect) => $effect instanceof Call));
        $whole = ! in_array(['type' => 'http'], $this->effects, true)
            && array_sum(array_map(fn (Call $call) => $call->isWhole() ? $call->bytes() : INF, $calls)) <= self::MOST_TOTAL_BYTES;
        if ($this->mark !== null) {
            $recording = $whole && $calls ? json_encode(array_map(fn (Call $call) => $call->recording(), $calls), JSON_INVALID_UTF8_SUBSTITUTE) : null;
            $stored = $recording === null ? null : self::encrypted($recording);
            $problem = $whole ? ($recording !== null && $stored === null ? 'journal_failed' : null) : 'too_large';
            // A job that has reconnected went on unmarked, so its recording must stay unfinished.
            $mayBeLost = fn () => strpos($this->mark, 'turnout?') === 0 || ! ($this->isConnected)();
            if ($this->run('CALL turnout_finish(?, ?, ?, ?)', fn () => [$outcome, $stored, $problem, $mayBeLost() ? $this->mark : null]) !== null) {
                self::$leftOver = null;
            }
        }

        return array_map(fn ($effect) => $effect instanceof Call ? ($whole ? $effect->effect() : ['type' => 'http']) : $effect, $this->effects);
    }

    /** Under the first key of TURNOUT_CAPTURE_KEY, if that is set, as Keyring.java reads it. Null if that cannot be done. */
    private static function encrypted(string $recording): ?string
    {
        $keys = Attempt::variable('TURNOUT_CAPTURE_KEY');
        if ($keys === null) {
            return $recording;
        }
        $secret = trim(explode(',', $keys)[0]);
        if (strlen($secret) < 32 || ! extension_loaded('openssl')) {
            self::$warned || error_log('Turnout records no calls: TURNOUT_CAPTURE_KEY needs 32 characters and the openssl extension.');
            self::$warned = true;

            return null;
        }
        $hmac = fn (string $text, string $key) => hash_hmac('sha256', $text, $key, true);
        $salt = random_bytes(24);
        $header = "\xFFTE\x01".substr($hmac('turnout key id', $secret), 0, 4).$salt;
        $key = $hmac($header, $hmac('turnout encryption', $secret));
        $text = openssl_encrypt($recording, 'aes-256-gcm', $key, OPENSSL_RAW_DATA, substr($salt, 0, 12), $tag);

        return 'encrypted:'.base64_encode($header.$text.$tag);
    }

    /** For an attempt whose connection cannot be used, as in a signal handler. Nothing is recorded. */
    public function abandon(): void
    {
        $this->mark = null;
    }

    /** Shows PostgreSQL whether a pooler stands between. */
    private static function serverPid($connection): ?int
    {
        if (! $connection instanceof \PDO || $connection->getAttribute(\PDO::ATTR_DRIVER_NAME) !== 'pgsql') {
            return null;
        }

        return method_exists($connection, 'getPid') ? $connection->getPid() : @$connection->pgsqlGetPid();
    }

    private function run(string $sql, callable $arguments)
    {
        try {
            return ($this->query)($sql, $arguments());
        } catch (\Throwable $e) {
            // The framework's exception would quote the arguments, and so the recorded calls.
            self::$warned || error_log('Turnout capture does not work; see `turnout check`. '.($e->getPrevious() ?? $e)->getMessage());
            self::$warned = true;
            self::$failedAt = microtime(true);

            return null;
        }
    }
}
