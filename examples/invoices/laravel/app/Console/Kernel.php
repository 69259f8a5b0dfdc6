<?php

namespace App\Console;

use App\Jobs\SendInvoice;
use App\Turnout\Once;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Schema;

final class Kernel extends \Illuminate\Foundation\Console\Kernel
{
    public const CUSTOMERS = 50;
    public const PRODUCTS = 20;

    protected function commands(): void
    {
        $this->command('shop:setup', function () {
            if (Schema::hasTable('orders')) {
                return;
            }
            Schema::create('customers', function ($table) {
                $table->id();
                $table->string('email');
                $table->bigInteger('spent')->default(0);
            });
            Schema::create('stock', function ($table) {
                $table->id();
                $table->integer('qty');
            });
            Schema::create('orders', function ($table) {
                $table->id();
                $table->bigInteger('customer_id');
                $table->bigInteger('product_id');
                $table->integer('qty');
                $table->bigInteger('net_cents');
            });
            Schema::create('invoices', function ($table) {
                $table->id();
                $table->bigInteger('order_id')->unique();
                $table->bigInteger('net_cents');
                $table->bigInteger('vat_cents');
                $table->boolean('paid');
            });
            Schema::create('failed_jobs', function ($table) {
                $table->id();
                $table->string('uuid')->unique();
                array_map([$table, 'longText'], ['connection', 'queue', 'payload', 'exception']);
                $table->timestamp('failed_at')->useCurrent();
            });
            Once::createTable(DB::getPdo());
            DB::table('customers')->insert(array_map(fn ($i) => ['email' => "customer$i@example.com"], range(1, Kernel::CUSTOMERS)));
            DB::table('stock')->insert(array_fill(0, Kernel::PRODUCTS, ['qty' => 1000]));
        })->purpose('Create the tables, with customers and stock');

        $this->command('shop:orders {count} {--wait : Until every order has an invoice}', function () {
            for ($i = 1; $i <= $this->argument('count'); $i++) {
                $order = [
                    'customer_id' => 1 + $i % Kernel::CUSTOMERS,
                    'product_id' => 1 + $i % Kernel::PRODUCTS,
                    'qty' => 1 + $i % 3,
                    'net_cents' => 1000 + 25 * $i,
                ];
                SendInvoice::dispatch(DB::table('orders')->insertGetId($order));
            }
            while ($this->option('wait') && DB::table('invoices')->count() < DB::table('orders')->count()) {
                usleep(200_000);
            }
            $this->line(sprintf('%d orders, %d invoices', DB::table('orders')->count(), DB::table('invoices')->count()));
        })->purpose('Place made-up orders');
    }
}
