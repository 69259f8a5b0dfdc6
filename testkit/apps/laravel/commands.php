<?php
use App\Jobs;
use App\Models\{Customer, Invoice, Order};
use App\Values\{OrderId, OrderRef, Tier};
use Illuminate\Support\Facades\{Artisan, Bus, DB, Event, Queue, Schema};

Artisan::command('demo:setup', function () {
    Schema::dropAllTables();
    // The queue tables come from the framework's own migration stubs.
    $stubs = dirname(stream_resolve_include_path('Illuminate/Queue/autoload.php')).'/Console/stubs';
    foreach (['jobs' => 'jobs', 'failed_jobs' => 'failed_jobs', 'batches' => 'job_batches'] as $stub => $table) {
        $class = Illuminate\Support\Str::studly($table);
        $file = storage_path("$stub.php");
        file_put_contents($file, strtr(file_get_contents("$stubs/$stub.stub"), ['{{table}}' => $table, '{{tableClassName}}' => $class]));
        $migration = require $file;
        (is_object($migration) ? $migration : new ("Create{$class}Table"))->up();
    }
    Schema::create('customers', fn ($t) => $t->id());
    Schema::create('orders', function ($t) { $t->id(); $t->bigInteger('customer_id'); });
    Schema::create('invoices', fn ($t) => $t->string('id')->primary());
    DB::table('customers')->insert(['id' => 77]);
    DB::table('orders')->insert([['id' => 501, 'customer_id' => 77], ['id' => 502, 'customer_id' => 77]]);
    DB::table('invoices')->insert(['id' => 'INV-2024/0042']);
});

Artisan::command('demo:charge {specs*}', function () {
    foreach ($this->argument('specs') as $spec) {
        [$id, $mode, $delay] = explode(':', "$spec:0");
        dispatch((new Jobs\ChargeOrder((int) $id, $mode))->delay((int) $delay ?: null));
    }
});

Artisan::command('demo:bill {file}', function () {
    foreach (json_decode(file_get_contents($this->argument('file')), true) as $order) {
        dispatch(new App\Billing\BillOrder(...$order));
    }
});

Artisan::command('demo:notify {order}', fn () => dispatch(new App\Billing\Notify((int) $this->argument('order'))) && 0);

Artisan::command('demo:sample {names*}', function () {
    Event::listen(App\Events\OrderShipped::class, App\Listeners\NotifyWarehouse::class);
    array_map('dispatchSample', $this->argument('names'));
});

function dispatchSample(string $name): void
{
    match ($name) {
        'public-int' => Jobs\ShipOrder::dispatch(1001),
        'public-string' => Jobs\ShipOrder::dispatch('1001'),
        'protected' => Jobs\RefundOrder::dispatch(1002),
        'private' => Jobs\CancelOrder::dispatch('ORD-1003'),
        'big-int' => Jobs\ShipOrder::dispatch(9007199254740993),
        'null-key' => Jobs\ShipOrder::dispatch(null),
        'multibyte' => Jobs\AnnotateOrder::dispatch('Zoë 注文 🚚', 'Ü-1004'),
        'decoy' => Jobs\AnnotateOrder::dispatch('C:\\tmp\\ "x";s:7:"orderId";i:666;}', 'a"b\\c/1005'),
        'mixed-values' => Jobs\AnnotateOrder::dispatch([Tier::Gold, 1.5e25, $o = new stdClass, $o, Carbon\Carbon::parse('2024-03-01'), collect([true, null])], 1007),
        'model' => Jobs\SyncOrder::dispatch(Order::with('customer')->find(501)),
        'model-string-key' => Jobs\SendInvoice::dispatch(Invoice::first()),
        'model-collection' => Jobs\SyncOrder::dispatch(Order::all()),
        'model-in-array' => Jobs\ImportOrder::dispatch(['order' => Order::find(502)]),
        'nested' => Jobs\SyncOrder::dispatch(new OrderRef('eu', 1008)),
        'value-object' => Jobs\ShipOrder::dispatch(new OrderId('0b9f6c1e-5d2a-4c57-9a40-3f1d2e7c8b11')),
        'array' => Jobs\ImportOrder::dispatch(['lines' => [['sku' => 'A-1', 'qty' => 2]], 'order_id' => 1009]),
        'encrypted' => Jobs\SecretOrder::dispatch(1010),
        'chain' => Bus::chain([new Jobs\ShipOrder(1011), new Jobs\RefundOrder(2011), new Jobs\CancelOrder(3011)])->dispatch(),
        'batch' => Bus::batch([new Jobs\ShipOrder(1012)])->dispatch(),
        'listener' => event(new App\Events\OrderShipped(1013)),
        'notification' => Customer::find(77)->notify(new App\Notifications\OrderReady(1014)),
        'display-name' => Jobs\RenamedOrder::dispatch(1015),
        'string-job' => Queue::push('App\Jobs\LegacyHandler@fire', ['order_id' => 1016]),
        'string-job-big-int' => Queue::push('App\Jobs\LegacyHandler@fire', ['order_id' => 9007199254740993, 'tags' => []]),
        'unique' => Jobs\UniqueOrder::dispatch(1017),
        'unique-for' => Jobs\UniqueForAWhile::dispatch(1018),
        'same-object-twice' => Jobs\AnnotateOrder::dispatch(['first' => $ref = new OrderRef('eu', 1019)], $ref),
        'collection' => Jobs\SyncOrder::dispatch(collect([['sku' => 'A-1'], ['sku' => 'B-2']])),
        'enum' => Jobs\ShipOrder::dispatch(Tier::Gold),
        'mailable' => Queue::push(new Illuminate\Mail\SendQueuedMailable(new App\Mail\Receipt(1020))),
    };
}
