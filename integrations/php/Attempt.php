<?php

namespace App\Turnout;

/**
 * Measures one attempt at one job, and reports its outcome as a line of JSON: to the router, or to
 * FOLDER/QUEUE/DATE.jsonl. It never throws: a full disk must not fail a job.
 */
final class Attempt
{
    /** @var array<int, self> */
    private static array $open = [];
    private static bool $watchingExit = false;
    /** @var array<string, true> */
    private static array $warned = [];
    /** @var array<string, mixed> */
    private static array $defaults = [];
    /** @var array<int, array<string, OutcomePoster>> by process, so that a forked child leaves its parent's alone, and by URL */
    private static array $posters = [];
    /** @var array<string, string> by folder, the day when its old files were deleted */
    private static array $cleaned = [];

    private string $destination;
    private string $queue;
    private array $fields;
    /** @var list<array{array, bool}> each effect, and whether a rollback undoes it */
    private array $effects = [];
    private array $rows = [];
    private ?Capture $capture = null;
    private int $startedNs;
    private float $startedCpuMs;

    /**
     * @param string $destination the router's URL, or a folder
     * @param array $fields message_id, job_type, attempt, and any others that the line should carry
     */
    public function __construct(string $destination, string $queue, array $fields)
    {
        $this->destination = $destination;
        $this->queue = $queue;
        $this->fields = $fields + ['trace_id' => null];
        $version = trim((string) ($fields['version'] ?? self::variable('TURNOUT_VERSION')));
        unset($this->fields['version']);
        if ($version !== '') {
            $this->fields['version'] = $version;
        }
        // Shows Turnout a worker that reads the shadow's queue, and so does everything twice.
        unset($this->fields['inert']);
        if (($fields['inert'] ?? self::variable('TURNOUT_INERT')) !== 'true') {
            $this->fields['live_queue'] = $queue;
        }
        if (! self::$watchingExit) {
            // After a fatal error or exit() the broker hands the job out again.
            register_shutdown_function([self::class, 'abandonAll'], 'WorkerDied');
            register_shutdown_function([self::class, 'flush']);
            self::$watchingExit = true;
        }
        if (function_exists('memory_reset_peak_usage')) {
            memory_reset_peak_usage();
        }
        self::$open[spl_object_id($this)] = $this;
        $this->fields['pid'] = getmypid();
        $this->startedCpuMs = self::cpuMs();
        $this->startedNs = hrtime(true);
    }

    /** The setting that turns capture on: a route's name, or QUEUE=ROUTE pairs. */
    public static function route(): ?string
    {
        return self::variable('TURNOUT_ROUTE');
    }

    /** The attempt ends that recording, and reports its effects. */
    public function capture(Capture $capture): void
    {
        $this->capture = $capture;
    }

    /** For an attempt that is cut short, whose connection may be in the middle of a query. */
    public function dropCapture(): void
    {
        $this->capture && $this->capture->abandon();
    }

    /** Null when it is blank. The frameworks' .env files may fill only PHP's arrays. */
    public static function variable(string $name): ?string
    {
        foreach ([$_SERVER[$name] ?? '', $_ENV[$name] ?? '', getenv($name), self::$defaults[$name] ?? ''] as $value) {
            if (is_scalar($value) && trim((string) $value) !== '') {
                return trim((string) $value);
            }
        }

        return null;
    }

    /** @param array<string, mixed> $variables values for those that the environment does not set */
    public static function useDefaults(array $variables): void
    {
        self::$defaults = $variables;
    }

    /** Moves posts to the router on, without waiting. A worker calls it while it has no job. */
    public static function poll(): void
    {
        foreach (self::$posters[getmypid()] ?? [] as $poster) {
            self::quietly(fn () => $poster->poll());
        }
    }

    /** Waits briefly for the router to confirm every outcome. It runs at exit by itself. */
    public static function flush(): void
    {
        foreach (self::$posters[getmypid()] ?? [] as $poster) {
            self::quietly(fn () => $poster->flush());
        }
    }

    /**
     * For a worker that is about to block: waits briefly for the router to confirm every outcome.
     *
     * @param callable(): bool $idle whether the worker still has no job to run
     */
    public static function flushWhile(callable $idle): void
    {
        foreach (self::$posters[getmypid()] ?? [] as $poster) {
            self::quietly(fn () => $poster->flushWhile($idle));
        }
    }

    /** Ends every attempt that is still running, as one that will be retried. */
    public static function abandonAll(string $errorType): void
    {
        foreach (self::$open as $attempt) {
            $attempt->dropCapture();
            $attempt->end('retry', $errorType);
        }
    }

    /** Runs a listener's code, and turns whatever it throws into one warning per process. */
    public static function quietly(callable $code)
    {
        try {
            return $code();
        } catch (\Throwable $e) {
            self::warn('exception', $e->getMessage());

            return null;
        }
    }

    /** Logs each kind of problem once per process. */
    public static function warn(string $kind, string $problem): void
    {
        isset(self::$warned[$kind]) || error_log("Turnout outcomes are not being recorded: $problem");
        self::$warned[$kind] = true;
    }

    /**
     * Notes an email, webhook or follow-up job that the running attempt has just sent, or may have
     * sent before a timeout. It counts even if the attempt then fails.
     * Effects with one 'idempotency_key' among their fields count once.
     */
    public static function effect(string $type, array $fields = []): void
    {
        if ($attempt = end(self::$open)) {
            $attempt->effects[] = [['type' => $type] + $fields, false];
        }
    }

    /** Notes an effect that a rollback undoes, such as a job in a jobs table. It counts only on success. */
    public static function transactionalEffect(string $type, array $fields = []): void
    {
        if ($attempt = end(self::$open)) {
            $attempt->effects[] = [['type' => $type] + $fields, true];
        }
    }

    /** Notes a row that the running attempt wrote. It counts only on success. */
    public static function row(string $table, array $columns = []): void
    {
        if ($attempt = end(self::$open)) {
            $attempt->rows[$table][] = (object) $columns;
        }
    }

    /** Adds to a measure such as db_ms or http_ms. */
    public function spend(string $measure, float $ms): void
    {
        $this->fields[$measure] = round(($this->fields[$measure] ?? 0) + $ms, 3);
    }

    /** @param string $outcome success, retry or failed. Only the first call writes. */
    public function end(string $outcome, ?string $errorType = null): void
    {
        // A child that the job forked inherits the attempt, but its exit does not end it.
        if (! isset(self::$open[spl_object_id($this)]) || $this->fields['pid'] !== getmypid()) {
            return;
        }
        unset(self::$open[spl_object_id($this)]);
        foreach ($this->capture ? self::quietly(fn () => $this->capture->finish($outcome)) ?? [] : [] as $effect) {
            $this->effects[] = [$effect, false];
        }
        self::quietly(fn () => $this->report(array_replace($this->fields, $this->deeds($outcome === 'success')) + [
            // Two deliveries of one message can agree in everything else.
            'attempt_nonce' => bin2hex(random_bytes(8)),
            'outcome' => $outcome,
            // An anonymous class's name goes on, after a NUL, with the path of its file.
            'error_type' => $errorType === null ? null : explode("\0", $errorType)[0],
            'time' => (new \DateTimeImmutable)->format(DATE_RFC3339_EXTENDED),
            'duration_ms' => round((hrtime(true) - $this->startedNs) / 1e6, 3),
            'cpu_ms' => round(self::cpuMs() - $this->startedCpuMs, 3),
            'memory_bytes' => memory_get_peak_usage(),
        ]));
    }

    /** The fields rows and effects, with any that the constructor was given. */
    private function deeds(bool $committed): array
    {
        $lasting = array_filter($this->effects, fn (array $effect) => $committed || ! $effect[1]);

        return array_filter([
            'effects' => array_merge($this->fields['effects'] ?? [], array_column($lasting, 0)),
            'rows' => $committed ? array_merge_recursive($this->fields['rows'] ?? [], $this->rows) : [],
        ]);
    }

    private function report(array $record): void
    {
        // An effect that JSON cannot hold, such as INF, must not cost the outcome.
        $line = json_encode($record, JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR)."\n";
        if (strpos($this->destination, '://') === false) {
            self::append($this->destination.'/'.preg_replace('/[^\w.-]/', '_', $this->queue), $line);
        } else {
            self::poster($this->destination)->add($this->queue, $line);
        }
    }

    private static function poster(string $url): OutcomePoster
    {
        return self::$posters[getmypid()][$url] ??= new OutcomePoster($url, self::variable('TURNOUT_OUTCOMES_TOKEN'), self::variable('TURNOUT_OUTCOMES_CA'));
    }

    private static function append(string $folder, string $line): void
    {
        $today = gmdate('Y-m-d');
        $file = "$folder/$today.jsonl";
        // Only the owner and group may read outcomes. PHP can give a new file its mode only by the umask.
        $umask = umask();
        umask($umask | 0007);
        try {
            is_dir($folder) || @mkdir($folder, 0770, true);
            // One write in append mode, so that workers can share the file.
            $written = @file_put_contents($file, $line, FILE_APPEND);
        } finally {
            umask($umask);
        }
        if ($written === false) {
            clearstatcache();
            throw new \RuntimeException("cannot write to $file");
        }
        if ((self::$cleaned[$folder] ?? null) !== $today) {
            self::$cleaned[$folder] = $today;
            self::deleteOldFiles($folder);
        }
    }

    private static function deleteOldFiles(string $folder): void
    {
        if (! preg_match('/^([1-9]\d{0,3})d$/', self::variable('TURNOUT_KEEP_OUTCOMES') ?? '30d', $days)) {
            error_log('Turnout deletes no old outcome files: TURNOUT_KEEP_OUTCOMES must be from 1d to 9999d');

            return;
        }
        $firstKept = gmdate('Y-m-d', time() - 86400 * (int) $days[1]);
        foreach (preg_grep('/^\d{4}-\d\d-\d\d\.jsonl$/', @scandir($folder) ?: []) as $name) {
            strcmp($name, $firstKept) < 0 && @unlink("$folder/$name");
        }
    }

    private static function cpuMs(): float
    {
        $used = function_exists('getrusage') ? getrusage() : [];

        return (($used['ru_utime.tv_sec'] ?? 0) + ($used['ru_stime.tv_sec'] ?? 0)) * 1e3
            + (($used['ru_utime.tv_usec'] ?? 0) + ($used['ru_stime.tv_usec'] ?? 0)) / 1e3;
    }
}
