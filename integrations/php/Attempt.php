<?php

namespace App\Turnout;

/**
 * Measures one attempt at one job and appends its outcome, as a line of JSON, to
 * FOLDER/QUEUE/DATE.jsonl. It never throws: a full disk must not fail a job.
 */
final class Attempt
{
    /** @var array<int, self> */
    private static array $open = [];
    private static bool $watchingExit = false;
    private static bool $warned = false;

    private string $folder;
    private array $fields;
    /** @var list<array{array, bool}> each effect, and whether a rollback undoes it */
    private array $effects = [];
    private array $rows = [];
    private ?Capture $capture = null;
    private int $startedNs;
    private float $startedCpuMs;

    /** @param array $fields message_id, job_type, attempt, and any others that the line should carry */
    public function __construct(string $folder, string $queue, array $fields)
    {
        $this->folder = $folder.'/'.preg_replace('/[^\w.-]/', '_', $queue);
        $this->fields = $fields + ['trace_id' => null];
        $version = trim((string) ($fields['version'] ?? self::version()));
        unset($this->fields['version']);
        if ($version !== '') {
            $this->fields['version'] = $version;
        }
        // Shows Turnout a worker that reads the shadow's queue, and so does everything twice.
        unset($this->fields['inert']);
        if (($fields['inert'] ?? self::inert()) !== 'true') {
            $this->fields['live_queue'] = $queue;
        }
        if (! self::$watchingExit) {
            // After a fatal error or exit() the broker hands the job out again.
            register_shutdown_function([self::class, 'abandonAll'], 'WorkerDied');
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

    public static function version(): ?string
    {
        return self::variable('TURNOUT_VERSION');
    }

    public static function inert(): ?string
    {
        return self::variable('TURNOUT_INERT');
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
    private static function variable(string $name): ?string
    {
        foreach ([$_SERVER[$name] ?? '', $_ENV[$name] ?? '', getenv($name)] as $value) {
            if (is_scalar($value) && trim((string) $value) !== '') {
                return trim((string) $value);
            }
        }

        return null;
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
            self::$warned || error_log('Turnout outcomes are not being recorded: '.$e->getMessage());
            self::$warned = true;

            return null;
        }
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
        self::quietly(fn () => $this->append(array_replace($this->fields, $this->deeds($outcome === 'success')) + [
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

    private function append(array $record): void
    {
        // An effect that JSON cannot hold, such as INF, must not cost the outcome.
        $line = json_encode($record, JSON_INVALID_UTF8_SUBSTITUTE | JSON_PARTIAL_OUTPUT_ON_ERROR)."\n";
        $file = $this->folder.'/'.gmdate('Y-m-d').'.jsonl';
        is_dir($this->folder) || @mkdir($this->folder, 0777, true);
        // One write in append mode, so that workers can share the file.
        if (@file_put_contents($file, $line, FILE_APPEND) === false) {
            clearstatcache();
            throw new \RuntimeException("cannot write to $file");
        }
    }

    private static function cpuMs(): float
    {
        $used = function_exists('getrusage') ? getrusage() : [];

        return (($used['ru_utime.tv_sec'] ?? 0) + ($used['ru_stime.tv_sec'] ?? 0)) * 1e3
            + (($used['ru_utime.tv_usec'] ?? 0) + ($used['ru_stime.tv_usec'] ?? 0)) / 1e3;
    }
}
