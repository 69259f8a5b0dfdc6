<?php

namespace App\Turnout;

use Doctrine\DBAL\Connection;
use Symfony\Component\DependencyInjection\Compiler\CompilerPassInterface;
use Symfony\Component\DependencyInjection\ContainerBuilder;
use Symfony\Component\DependencyInjection\Reference;
use Symfony\Component\HttpKernel\Bundle\Bundle;
use Symfony\Contracts\HttpClient\HttpClientInterface;

/** Registers the hook and capture. A service that the application defines under the same id wins. */
final class TurnoutBundle extends Bundle implements CompilerPassInterface
{
    public function build(ContainerBuilder $container): void
    {
        $container->register(OutcomeSubscriber::class)
            ->setArguments([new Reference('kernel'), new Reference(Connection::class, ContainerBuilder::NULL_ON_INVALID_REFERENCE)])
            ->addTag('kernel.event_subscriber');
        $container->register(CaptureSubscriber::class)->addTag('kernel.event_subscriber');
        $container->addCompilerPass($this);
    }

    public function process(ContainerBuilder $container): void
    {
        // From Symfony 6.3, scoped clients bypass http_client.
        $client = $container->has('http_client.transport') ? 'http_client.transport' : 'http_client';
        $isDecorated = $container->hasDefinition(RecordingHttpClient::class) && $container->getDefinition(RecordingHttpClient::class)->getDecoratedService();
        if ($container->has($client) && ! $isDecorated) {
            $container->register('turnout.http_client', HttpClientInterface::class)
                ->setDecoratedService($client)
                ->setFactory([self::class, 'httpClient'])
                ->addArgument(new Reference('turnout.http_client.inner'));
        }
    }

    /** Decided at run time, since one compiled container serves both the site and its workers. */
    public static function httpClient(HttpClientInterface $client): HttpClientInterface
    {
        return Attempt::route() !== null && PHP_SAPI === 'cli' ? new RecordingHttpClient($client) : $client;
    }
}
