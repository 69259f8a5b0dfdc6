<?php

namespace App\Jobs;

use App\Mailer;
use App\Turnout\Attempt;
use App\Turnout\Once;
use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Foundation\Bus\Dispatchable;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Support\Facades\DB;

final class SendInvoice implements ShouldQueue
{
    use Dispatchable, InteractsWithQueue, Queueable;

    public $tries = 5;

    public function __construct(public int $orderId) {}

    public function handle(): void
    {
        DB::transaction(function () {
            $once = new Once('invoices', self::class, $this->job->uuid());
            if (! $once->claim(DB::getPdo())) {
                return;
            }
            $order = DB::table('orders')->find($this->orderId);
            $vat = (int) round($order->net_cents * 19 / 100);
            DB::table('invoices')->insert(['order_id' => $order->id, 'net_cents' => $order->net_cents, 'vat_cents' => $vat]);

            $subject = "Your invoice for order $order->id";
            $key = $once->idempotencyKey('email');
            Mailer::send($key, $order->email, $subject);
            Attempt::effect('email', ['to' => $order->email, 'subject' => $subject, 'idempotency_key' => $key]);
        });
    }
}
