<?php

namespace App\Turnout;

use Symfony\Component\HttpClient\AsyncDecoratorTrait;
use Symfony\Component\HttpClient\Response\AsyncContext;
use Symfony\Component\HttpClient\Response\AsyncResponse;
use Symfony\Contracts\HttpClient\ChunkInterface;
use Symfony\Contracts\HttpClient\HttpClientInterface;
use Symfony\Contracts\HttpClient\ResponseInterface;
use Symfony\Contracts\Service\ResetInterface;

/** Records the calls of Symfony's HTTP client for the running attempt. */
final class RecordingHttpClient implements HttpClientInterface, ResetInterface
{
    use AsyncDecoratorTrait;

    public function request(string $method, string $url, array $options = []): ResponseInterface
    {
        $call = self::isSentByFramework() ? null : Capture::call(fn () => new Call($method, $url, self::headers($options), self::body($options)));

        return new AsyncResponse($this->client, $method, $url, $options, $call === null ? null : self::recorder($call));
    }

    /** A mail, a notification or a message for SQS is recorded as such, and not as its transport's call. */
    private static function isSentByFramework(): bool
    {
        foreach (debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS, 12) as $frame) {
            if (preg_match('/^Symfony\\\\Component\\\\(Mailer|Notifier|Messenger\\\\Bridge)\\\\/', $frame['class'] ?? '')) {
                return true;
            }
        }

        return false;
    }

    /** Holds the answer's head back until its body is there, since a job may never read that. */
    private static function recorder(Call $call): \Closure
    {
        $head = null;
        $body = '';

        return static function (ChunkInterface $chunk, AsyncContext $context) use ($call, &$head, &$body): \Generator {
            $call->sentTo((string) ($context->getInfo('original_url') ?? $context->getInfo('url')));
            $broken = $chunk->getError() !== null;
            if (! $broken && $chunk->getInformationalStatus() !== null) {
                yield $chunk;

                return;
            }
            $head ??= ! $broken && $chunk->isFirst() ? $chunk : null;
            $body .= $broken ? '' : $chunk->getContent();
            $last = ! $broken && $chunk->isLast();
            $endless = ! $broken && (strlen($body) > Call::MOST_BYTES || strpos($context->getHeaders()['content-type'][0] ?? '', 'event-stream') !== false);
            if (! $broken && ! $last && ! $endless) {
                return;
            }
            if (! $broken) {
                Attempt::quietly(fn () => $call->answered($context->getStatusCode(), $context->getHeaders(), $last ? $body : null));
            }
            $context->passthru();
            yield from array_filter([$head, $body === '' ? null : $context->createChunk($body), $broken || $last ? $chunk : null]);
        };
    }

    /** @return array<string, list<string>> */
    private static function headers(array $options): array
    {
        $login = (array) ($options['auth_bearer'] ?? $options['auth_basic'] ?? []);
        $headers = ['Authorization' => $login === [] ? [] : [(isset($options['auth_bearer']) ? 'Bearer ' : 'Basic ').implode(' ', $login)]];
        foreach ($options['headers'] ?? [] as $name => $values) {
            if (is_int($name)) {
                [$name, $values] = explode(':', (string) $values, 2) + [1 => ''];
            }
            $headers[$name] = array_map(fn ($value) => trim((string) $value), is_array($values) ? array_values($values) : [$values]);
        }

        return $headers;
    }

    private static function body(array $options): ?string
    {
        $body = isset($options['json']) ? json_encode($options['json'], JSON_PRESERVE_ZERO_FRACTION | JSON_UNESCAPED_SLASHES) : $options['body'] ?? '';
        $body = is_array($body) ? http_build_query($body, '', '&') : $body;

        return is_string($body) ? $body : null;
    }
}
