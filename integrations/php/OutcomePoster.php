<?php

namespace App\Turnout;

/**
 * Posts outcome lines to the router in batches. PHP has no threads, so the requests are non-blocking,
 * and poll() moves them on between jobs. A batch is sent until the router confirms it, which is safe
 * because the router counts equal lines once.
 */
final class OutcomePoster
{
    /** Small, since it counts towards the jobs' memory_limit. */
    private const MOST_BYTES = 4 << 20;
    private const BATCH_BYTES = 256 << 10;
    private const POST_EVERY_S = 1;
    private const FLUSH_WITHIN_S = 2;
    /** A request times out after both, since a long job keeps it from moving. */
    private const TIMEOUT_S = 10;
    private const TIMEOUT_POLLS = 10;
    /** The router has read the request, and would answer a repeat in the same way. */
    private const REFUSALS = [409, 413, 422];

    private string $endpoint;
    /** @var array<int, mixed> */
    private array $options;
    /** @var \CurlMultiHandle|resource */
    private $multi;
    /** @var array<string, non-empty-list<string>> by URL, oldest first */
    private array $batches = [];
    /** @var array<string, array{curl: \CurlHandle|resource, started: float, polls: int}> by URL, each for its first batch */
    private array $requests = [];
    private int $heldBytes = 0;
    private bool $failing = false;
    private float $flushedAt = -INF;
    private float $postedAt = -INF;
    private float $polledAt = -INF;

    public function __construct(string $url, ?string $token, ?string $ca)
    {
        if (! preg_match('~^https?://[^@?#\s]+$~D', $url) || preg_match('/[^ -~]/', (string) $token)) {
            throw new \InvalidArgumentException('TURNOUT_OUTCOMES must be http://HOST:PORT or https://HOST:PORT, and its token one line of ASCII');
        }
        if (! function_exists('curl_multi_exec')) {
            throw new \RuntimeException("a URL in TURNOUT_OUTCOMES needs PHP's curl extension");
        }
        $url = rtrim($url, '/');
        $this->endpoint = substr($url, -strlen('/outcomes')) === '/outcomes' ? $url : "$url/api/outcomes";
        $this->options = [
            CURLOPT_HTTPHEADER => ['Content-Type: application/x-ndjson', 'Expect:', ...$token === null ? [] : ["Authorization: Bearer $token"]],
            CURLOPT_RETURNTRANSFER => true,
            CURLOPT_PROXY => '',
            // SIGALRM is the worker's, for its jobs' timeouts.
            CURLOPT_NOSIGNAL => true,
        ] + ($ca === null ? [] : [CURLOPT_CAINFO => $ca]);
        $this->multi = curl_multi_init();
        curl_multi_setopt($this->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, 8);
    }

    /** A line that does not fit is dropped, so that what is kept has no gaps. */
    public function add(string $queue, string $line): void
    {
        $this->flushedAt = -INF;
        if ($this->heldBytes + strlen($line) > self::MOST_BYTES) {
            Attempt::warn('full', 'the buffer for the router is full, so lines are dropped');
        } else {
            $url = $this->endpoint.'?queue='.rawurlencode($queue);
            $last = count($this->batches[$url] ?? []) - 1;
            $firstUnsent = isset($this->requests[$url]) ? 1 : 0;
            if ($last >= $firstUnsent && strlen($this->batches[$url][$last]) < self::BATCH_BYTES) {
                $this->batches[$url][$last] .= $line;
            } else {
                $this->batches[$url][] = $line;
            }
            $this->heldBytes += strlen($line);
        }
        $this->poll();
    }

    /** Does what can be done without waiting. */
    public function poll(): void
    {
        $now = self::now();
        $away = $now - $this->polledAt;
        $this->polledAt = $now;
        $this->advance();
        if ($now - $this->postedAt >= self::POST_EVERY_S || (! $this->failing && $this->heldBytes >= self::BATCH_BYTES)) {
            $this->post();
        }
        // Between long jobs, the router would close each new connection before the next poll used it.
        $deadline = $now + (is_finite($away) && $away > self::TIMEOUT_S ? min($away / 2000, 0.1) : 0);
        while (self::now() < $deadline && $this->isUploading()) {
            $this->advance(0.001);
        }
        foreach ($this->requests as $url => $request) {
            if (++$this->requests[$url]['polls'] > self::TIMEOUT_POLLS && $now - $request['started'] > self::TIMEOUT_S) {
                $this->finish($url, 0, 'no answer in '.self::TIMEOUT_S.' s');
            }
        }
    }

    /** Sends what is left, unless the router fails or takes too long. */
    public function flush(): void
    {
        // A Laravel worker flushes when it stops and again when it exits, but should wait only once.
        $deadline = self::now() + (self::now() - $this->flushedAt < self::POST_EVERY_S ? 0 : self::FLUSH_WITHIN_S);
        while ($this->requests && self::now() < $deadline) {
            $this->advance(0.02);
        }
        $this->failing = false;
        while ($this->batches && ! $this->failing && self::now() < $deadline) {
            $this->post();
            $this->advance(0.02);
        }
        $this->flushedAt = self::now();
        if ($this->batches) {
            Attempt::warn('exit', 'the router has not confirmed the last lines');
        }
    }

    /** Posts at once, so that the wait is only for the router's answer, and ends as soon as a job arrives. */
    public function flushWhile(callable $idle): void
    {
        $deadline = self::now() + self::FLUSH_WITHIN_S;
        while ($this->batches && self::now() < $deadline && $idle()) {
            if (! $this->failing) {
                $this->post();
            } elseif (! $this->requests) {
                return;
            }
            $this->advance(0.001);
        }
    }

    private function post(): void
    {
        foreach (array_diff_key($this->batches, $this->requests) as $url => [$batch]) {
            $curl = curl_init($url);
            curl_setopt_array($curl, [CURLOPT_POSTFIELDS => $batch, CURLOPT_PRIVATE => $url] + $this->options);
            curl_multi_add_handle($this->multi, $curl);
            $this->postedAt = self::now();
            $this->requests[$url] = ['curl' => $curl, 'started' => $this->postedAt, 'polls' => 0];
        }
        $this->advance();
    }

    private function advance(float $waitSeconds = 0): void
    {
        if (! $this->requests) {
            return;
        }
        $waitSeconds > 0 && curl_multi_select($this->multi, $waitSeconds);
        // Each step sends only a part of a batch.
        $steps = 0;
        do {
            curl_multi_exec($this->multi, $running);
        } while ($running && ++$steps < 16 && curl_multi_select($this->multi, 0) > 0);
        while ($done = curl_multi_info_read($this->multi)) {
            ['handle' => $curl, 'result' => $result] = $done;
            $status = $result === CURLE_OK ? curl_getinfo($curl, CURLINFO_RESPONSE_CODE) : 0;
            $this->finish(curl_getinfo($curl, CURLINFO_PRIVATE), $status, $status ? $status.' '.curl_multi_getcontent($curl) : curl_strerror($result));
        }
    }

    private function finish(string $url, int $status, string $answer): void
    {
        curl_multi_remove_handle($this->multi, $this->requests[$url]['curl']);
        unset($this->requests[$url]);
        $this->failing = $status !== 200 && ! in_array($status, self::REFUSALS, true);
        if ($status !== 200) {
            Attempt::warn("$url $status", "$url: ".substr(preg_replace('/\s+/', ' ', $answer), 0, 300));
        }
        if (! $this->failing) {
            $this->heldBytes -= strlen(array_shift($this->batches[$url]));
            $this->batches = array_filter($this->batches);
        }
    }

    private function isUploading(): bool
    {
        foreach ($this->requests as $url => $request) {
            if (curl_getinfo($request['curl'], CURLINFO_SIZE_UPLOAD) < strlen($this->batches[$url][0])) {
                return true;
            }
        }

        return false;
    }

    private static function now(): float
    {
        return hrtime(true) / 1e9;
    }
}
