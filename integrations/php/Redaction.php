<?php

namespace App\Turnout;

/**
 * Takes credentials out of one HTTP call before it is recorded. The worker library's Redaction does
 * the same, so that both sides' calls still compare.
 */
final class Redaction
{
    private const MARK = '[redacted]';
    /** The end of a secret's name. Tokens that only name a card or a page are data. */
    private const SECRET = '(?:password|passwd|passphrase|secret|(?:api|access|private|secret|license)[_-]?key|authorization|credentials?|signature|cookie|cvc|cvv'
        .'|(?<!card|card_|payment|payment_|source|source_|page|page_)token)';
    private const SECRET_HEADER = '/cookie|auth|token|secret|signature|session|(?<!idempotency-)key/i';
    private const TRANSFER_HEADER = '/^(content-(length|encoding)|transfer-encoding|connection|keep-alive)$/i';
    private const SHORTEST_SECRET = 8;

    /** @var list<string>|null */
    private static ?array $inEnvironment = null;

    /** @var list<string> */
    private array $secrets;

    /**
     * The values of secret request headers and variables are removed wherever else they appear.
     *
     * @param array<string, list<string>> $requestHeaders
     */
    public function __construct(array $requestHeaders)
    {
        $this->secrets = self::$inEnvironment ??= array_values(array_filter(
            $_SERVER + $_ENV + getenv(),
            fn ($value, $name) => is_string($value) && strlen($value) >= self::SHORTEST_SECRET && preg_match('/('.self::SECRET.'|_key)$/i', (string) $name),
            ARRAY_FILTER_USE_BOTH
        ));
        foreach ($requestHeaders as $name => $values) {
            if (preg_match(self::SECRET_HEADER, (string) $name)) {
                $parts = preg_split('/[\s;,=]+/', implode(' ', $values));
                array_push($this->secrets, ...array_filter($parts, fn (string $part) => strlen($part) >= 2 * self::SHORTEST_SECRET));
            }
        }
    }

    public function text(string $text): string
    {
        $clean = preg_replace([
            '~(?<=://)[^/?#"\s]*@~',
            '~(?<=hooks\.slack\.com/services/)[\w/]++|(?<=/bot)\d++:[\w-]++~',
            '/('.self::SECRET.'"\s*+:\s*+)(?:"(?:[^"\\\\]++|\\\\.)*+"|\d++)/i',
            '/((?:'.self::SECRET.'(?:]|%5D)?|(?<=^|[?&])(?:key|sig|auth|pass|pwd))=)[^&"\s<]*+/i',
            '~('.self::SECRET.'(?: [^<>]*+)?>)[^<]++(?=</)~i',
        ], ['', self::MARK, '$1"'.self::MARK.'"', '$1'.self::MARK, '$1'.self::MARK], $text);

        // Where a pattern gives up, nothing of the text is known to be safe.
        return str_replace($this->secrets, self::MARK, $clean ?? self::MARK);
    }

    /**
     * @param array<string, list<string>> $headers an answer's
     *
     * @return array<string, list<string>>
     */
    public function headers(array $headers): array
    {
        $kept = [];
        foreach ($headers as $name => $values) {
            if (! preg_match(self::SECRET_HEADER, (string) $name) && ! preg_match(self::TRANSFER_HEADER, (string) $name)) {
                $kept[strtolower((string) $name)] = array_map([$this, 'text'], array_values($values));
            }
        }

        return $kept;
    }
}
