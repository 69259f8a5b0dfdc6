<?php

namespace App\Turnout;

/** One HTTP call of a running attempt and its answer, without credentials. */
final class Call
{
    /** Of a call's body, or of its answer. */
    public const MOST_BYTES = 256 << 10;

    private Redaction $redaction;
    private array $request;
    /** Zero until there is an answer. */
    private int $status = 0;
    private array $headers = [];
    private string $answer = '';
    private bool $whole;

    /**
     * @param array<string, list<string>> $headers
     * @param string|null $body null if it is too large, or cannot be read twice
     */
    public function __construct(string $method, string $url, array $headers, ?string $body)
    {
        $this->redaction = new Redaction($headers);
        $headers = array_change_key_case($headers);
        // A multipart body has a random boundary, and parts that no pattern can redact.
        $body = strpos($headers['content-type'][0] ?? '', 'multipart/') === 0 ? '' : $body;
        $this->whole = $body !== null && strlen($body) <= self::MOST_BYTES;
        $this->request = [
            'method' => strtoupper($method),
            'url' => $this->redaction->text($url),
            'body' => $this->whole && $body !== '' ? $this->describe($body) : null,
            'idempotency_key' => $headers['idempotency-key'][0] ?? null,
            'token_digest' => $this->redaction->tokenDigest($url."\n".$body),
            'credentials' => Redaction::credentials($headers),
        ];
    }

    private function describe(string $body): string
    {
        return self::isText($body) ? $this->redaction->text($body) : 'bytes:'.substr(md5("\n".bin2hex($body)), 0, 16);
    }

    private static function isText(string $bytes): bool
    {
        return preg_match('//u', $bytes) === 1;
    }

    /** For a client that knows the whole URL only once the call is under way. */
    public function sentTo(string $url): void
    {
        $this->request['url'] = $this->redaction->text($url);
        $this->request['token_digest'] = $this->redaction->tokenDigest($url) ?? $this->request['token_digest'];
    }

    /**
     * @param array<string, list<string>> $headers
     * @param string|null $body null if it is too large, or cannot be read twice
     */
    public function answered(int $status, array $headers, ?string $body): void
    {
        $this->status = $status;
        $this->headers = $this->redaction->headers($headers);
        // A compressed answer could not be redacted.
        $this->whole = $this->whole && $body !== null && strlen($body) <= self::MOST_BYTES && strpos($body, "\x1f\x8b") !== 0;
        if ($this->whole) {
            $this->answer = self::isText($body) ? $this->redaction->text($body) : $body;
        }
    }

    public function isWhole(): bool
    {
        return $this->whole;
    }

    public function bytes(): int
    {
        return strlen($this->request['body'] ?? '') + strlen($this->answer);
    }

    /** As the outcome line reports it. */
    public function effect(): array
    {
        return ['type' => 'http'] + $this->request + ['status' => $this->status];
    }

    /** As the journal keeps it, for the shadow. */
    public function recording(): array
    {
        return $this->request + ['status' => $this->status, 'headers' => (object) $this->headers, 'answer' => base64_encode($this->answer)];
    }
}
