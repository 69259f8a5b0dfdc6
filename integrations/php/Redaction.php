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
    private const SECRET = '(?:password(?:[_-]?(?:confirm(?:ation)?|repeat|[12]))?|passwd|passphrase|passcode|pwd|secret|(?:api|access|private|secret|license|auth|app|consumer|signing|encryption)[_-]?key'
        .'|authorization|credentials?|signature|cookie|assertion|jwt|sessid|cvc|cvv|card(?:[_-]|\[|%5B)?number'
        .'|(?<!card|card_|payment|payment_|source|source_|page|page_|device|device_|push|push_)token)';
    private const SECRET_HEADER = '/cookie|auth|token|secret|signature|session|(?<!idempotency-)key/i';
    /** Far fewer than are redacted, since a port must send each of these that legacy does. */
    private const LOGIN_HEADER = '/^(authorization|(.*[_-])?(api|auth|access|private|server|subscription)[_-]?(key|token))$/i';
    private const TRANSFER_HEADER = '/^(content-(length|encoding)|transfer-encoding|connection|keep-alive)$/i';
    private const SHORTEST_SECRET = 12;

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
            fn ($value, $name) => is_string($value) && strlen($value) >= self::SHORTEST_SECRET && preg_match('/^(?!TURNOUT_KEY$).*('.self::SECRET.'|_key)$/i', (string) $name),
            ARRAY_FILTER_USE_BOTH
        ));
        foreach ($requestHeaders as $name => $values) {
            if (preg_match(self::SECRET_HEADER, (string) $name)) {
                $parts = preg_split('/[\s;,=]+/', implode(' ', $values));
                array_push($this->secrets, ...array_filter($parts, fn (string $part) => strlen($part) >= self::SHORTEST_SECRET));
            }
        }
    }

    public function text(string $text): string
    {
        $clean = preg_replace([
            '~(?<=://|:\\\\/\\\\/)[^/?#"\s]*@~',
            '~(?<=hooks\.slack\.com/services/)[\w/]++|(?<=/bot)\d++:[\w-]++~',
            '/((?:'.self::SECRET.'|"pass|"pin|"otp|"auth|"card"\s*+:\s*+\{[^{}]{0,200}?"number)"\s*+:\s*+(?:(?:\[|\{\s*+"value"\s*+:)\s*+(?="))?)(?:"(?:[^"\\\\]++|\\\\.)*+"(?:(?:\s*+,\s*+"(?:[^"\\\\]++|\\\\.)*+")++(?=\s*+]))?|\d[\d.]*+)/i',
            '/('.self::SECRET.'(?:\\\\")?\s*+:\s*+\\\\")[^"]*?(?=\\\\")/i',
            '#(?<=Bearer )[\w.~+/=-]{12,}+|\beyJ[\w-]++\.[\w-]++\.[\w-]++|\b[sr]k_(?:live|test)_\w++|(?<=PRIVATE KEY-----)[\w\s+/=\\\\]++(?=-----END)#',
            '/(\s[\w:-]{0,30}'.self::SECRET.'=")(?!\s*+[,}\]:])[^"]*+/i',
            '/((?:'.self::SECRET.'(?:]|%5D)?|(?<=^|[?&])(?:key|sig|auth|pass|pwd))=)(?!"\[redacted)[^&"\s<]*+/i',
            '/('.self::SECRET.'(?:%22%3A(?:\+|%20)?%22|%3D))(?:(?!%22|%26)[^&"\s<\\\\])*+/i',
            '~('.self::SECRET.'(?: [^<>]*+)?>)(?:[^<]++|<!\[CDATA\[[\s\S]{0,4096}?]]>)(?=</)~i',
        ], ['', self::MARK, '$1"'.self::MARK.'"', '$1'.self::MARK, self::MARK, '$1'.self::MARK, '$1'.self::MARK, '$1'.self::MARK, '$1'.self::MARK], $text);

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

    /**
     * The names of a request's credential headers, each with its scheme or else `present`.
     *
     * @param array<string, list<string>> $requestHeaders by names in lower case
     *
     * @return array<string, string>|null
     */
    public static function credentials(array $requestHeaders): ?array
    {
        $kinds = [];
        foreach ($requestHeaders as $name => $values) {
            if ($values !== [] && preg_match(self::LOGIN_HEADER, (string) $name)) {
                $kinds[$name] = preg_match('/^\s*(basic|bearer|digest|token|oauth|aws4-hmac-sha256)(?!\S)/i', $values[0], $scheme) ? strtolower($scheme[1]) : 'present';
            }
        }

        return $kinds ?: null;
    }

    /** A field that is just called `token` may be a credential or a card, so a few bits of its hash stay to compare it by. */
    public function tokenDigest(string $text): ?string
    {
        if (! preg_match('/(?:[?&\n]token=|"token"\s*+:\s*+"?)([^&"\s,}]*+)/', $text, $token)) {
            return null;
        }

        return strpos($token[1], 'redacted') !== false || in_array($token[1], $this->secrets, true)
            ? self::MARK
            : '#'.substr(md5("\n".preg_replace('/%[[:xdigit:]]{2}|\\\\u[[:xdigit:]]{4}|[^A-Za-z0-9]/', '', $token[1])), 0, 4);
    }
}
