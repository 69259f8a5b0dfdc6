<?php

namespace App\Jobs;

use App\Turnout\Once;
use Illuminate\Bus\Queueable;
use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Foundation\Bus\Dispatchable;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Http;
use Illuminate\Support\Facades\Mail;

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
            $customer = DB::table('customers')->lockForUpdate()->find($order->customer_id);
            $vat = (int) round($order->net_cents * 19 / 100);
            $total = $order->net_cents + $vat;

            $charge = Http::timeout(10)->withHeaders(['Idempotency-Key' => $once->idempotencyKey('charge')])
                ->post(config('services.payments').'/charges', ['order_id' => $order->id, 'cents' => $total]);
            $paid = $charge->status() !== 402 && $charge->throw()->successful();

            DB::table('invoices')->insert(['order_id' => $order->id, 'net_cents' => $order->net_cents, 'vat_cents' => $vat, 'paid' => $paid]);
            if ($paid) {
                DB::table('stock')->where('id', $order->product_id)->decrement('qty', $order->qty);
                DB::table('customers')->where('id', $customer->id)->increment('spent', $total);
            }

            $subject = ($paid ? 'Your invoice' : 'Payment failed')." for order $order->id";
            Mail::raw("Total: $total cents", fn ($mail) => $mail->to($customer->email)->subject($subject));
        });
    }
}
