<?php

namespace App\Turnout;

use GuzzleHttp\HandlerStack;
use GuzzleHttp\Promise\RejectedPromise;
use Psr\Http\Message\MessageInterface;
use Psr\Http\Message\RequestInterface;
use Psr\Http\Message\ResponseInterface;

/** Records the calls of every Guzzle client, and so of Laravel's, for the running attempt. */
final class GuzzleCalls
{
    private const ANCHOR = 'return $stack;';

    /**
     * Guzzle has no global middleware, and a job may write `new Client`. So this loads HandlerStack
     * with one call added to its create(). Where that cannot be done, nothing is changed.
     */
    public static function install(): void
    {
        if (class_exists(HandlerStack::class, false) || ! interface_exists(\GuzzleHttp\ClientInterface::class)) {
            return;
        }
        $file = dirname((string) (new \ReflectionClass(\GuzzleHttp\ClientInterface::class))->getFileName()).'/HandlerStack.php';
        $source = is_file($file) ? (string) file_get_contents($file) : '';
        if (substr_count($source, self::ANCHOR) === 1 && strpos($source, '<?php') === 0) {
            eval(substr(str_replace(self::ANCHOR, '\\'.self::class.'::watch($stack); '.self::ANCHOR, $source), strlen('<?php')));
        }
    }

    /** Outermost, so that a call with redirects or retries of its own is one call. */
    public static function watch(HandlerStack $stack): void
    {
        $stack->unshift(fn (callable $next) => function (RequestInterface $request, array $options) use ($next) {
            $call = self::isQueueTraffic($request) ? null : Capture::call(
                fn () => new Call($request->getMethod(), (string) $request->getUri(), $request->getHeaders(), self::body($request))
            );
            $promise = $next($request, $options);

            return $call === null ? $promise : $promise->then(
                fn ($response) => self::note($call, $response),
                function ($failure) use ($call) {
                    self::note($call, is_object($failure) && method_exists($failure, 'getResponse') ? $failure->getResponse() : null);

                    return new RejectedPromise($failure);
                }
            );
        }, 'turnout');
    }

    /** The worker deletes its job from SQS before the attempt has ended. */
    private static function isQueueTraffic(RequestInterface $request): bool
    {
        return strpos($request->getHeaderLine('Authorization'), '/sqs/aws4_request') !== false;
    }

    private static function note(Call $call, $response)
    {
        if ($response instanceof ResponseInterface) {
            Attempt::quietly(fn () => $call->answered($response->getStatusCode(), $response->getHeaders(), self::body($response)));
        }

        return $response;
    }

    /** Leaves the stream where it was. Null if it is too large, or can be read only once. */
    private static function body(MessageInterface $message): ?string
    {
        $stream = $message->getBody();
        if (! $stream->isSeekable() || ! $stream->isReadable() || ($stream->getSize() ?? INF) > Call::MOST_BYTES) {
            return null;
        }
        $position = $stream->tell();
        $body = (string) $stream;
        $stream->seek($position);

        return $body;
    }
}
