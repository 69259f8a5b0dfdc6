<?php
$get = fn (string $name, $default) => getenv($name) === false ? $default : getenv($name);
$queue = ['queue' => $get('QUEUE', 'orders'), 'retry_after' => (int) $get('RETRY_AFTER', 90)];

return [
    'app' => [
        'name' => 'shop', 'env' => 'production', 'debug' => false, 'timezone' => 'UTC', 'locale' => 'en',
        'key' => 'base64:'.base64_encode('made-up-key-for-fixtures-only-32'), 'cipher' => 'AES-256-CBC',
        'providers' => [
            Illuminate\Bus\BusServiceProvider::class,
            Illuminate\Cache\CacheServiceProvider::class,
            Illuminate\Foundation\Providers\ConsoleSupportServiceProvider::class,
            Illuminate\Database\DatabaseServiceProvider::class,
            Illuminate\Encryption\EncryptionServiceProvider::class,
            Illuminate\Filesystem\FilesystemServiceProvider::class,
            Illuminate\Foundation\Providers\FoundationServiceProvider::class,
            Illuminate\Mail\MailServiceProvider::class,
            Illuminate\Notifications\NotificationServiceProvider::class,
            Illuminate\Pipeline\PipelineServiceProvider::class,
            Illuminate\Queue\QueueServiceProvider::class,
            Illuminate\Redis\RedisServiceProvider::class,
            Illuminate\View\ViewServiceProvider::class,
            ...$get('HOOK', 'on') === 'on' ? [App\Turnout\OutcomeProvider::class] : [],
        ],
        'aliases' => [],
    ],
    'cache' => ['default' => 'array', 'stores' => ['array' => ['driver' => 'array']]],
    'database' => [
        'default' => 'shop',
        'migrations' => 'migrations',
        'connections' => ['shop' => ['url' => $get('DATABASE_URL', '')]],
        'redis' => [
            'client' => 'phpredis',
            'options' => ['prefix' => 'shop_database_'],
            'default' => ['host' => '127.0.0.1', 'port' => $get('REDIS_PORT', 0), 'database' => 0],
        ],
    ],
    'queue' => [
        'default' => $get('QUEUE_CONNECTION', 'database'),
        'connections' => [
            'sync' => ['driver' => 'sync'],
            'redis' => $queue + ['driver' => 'redis', 'connection' => 'default', 'block_for' => null],
            'database' => $queue + ['driver' => 'database', 'table' => 'jobs'],
            'beanstalkd' => $queue + ['driver' => 'beanstalkd', 'host' => '127.0.0.1', 'port' => (int) $get('BEANSTALKD_PORT', 0)],
        ],
        'failed' => ['driver' => 'database-uuids', 'database' => 'shop', 'table' => 'failed_jobs'],
        'batching' => ['database' => 'shop', 'table' => 'job_batches'],
    ],
    'mail' => ['default' => 'array', 'mailers' => ['array' => ['transport' => 'array']], 'from' => ['address' => 'shop@example.com', 'name' => 'Shop']],
    'view' => ['paths' => [], 'compiled' => $get('STATE_DIR', '')],
    'logging' => ['default' => 'app', 'channels' => ['app' => ['driver' => 'errorlog']]],
];
