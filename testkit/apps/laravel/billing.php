<?php
// An ordinary job that reads and changes shared rows. It has no line of Turnout's.

namespace App\Billing;

use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Database\Eloquent\Model;
use Illuminate\Queue\InteractsWithQueue;
use Illuminate\Support\Facades\{DB, Http, Mail};

class Customer extends Model
{
    const CREATED_AT = null;
    public function invoices() { return $this->hasMany(Invoice::class); }
}

class Stock extends Model
{
    protected $table = 'stock';
    public $timestamps = false;
}

class Invoice extends Model
{
    const UPDATED_AT = null;
    protected $guarded = [];
    public function lines() { return $this->hasMany(InvoiceLine::class); }
}

class InvoiceLine extends Model
{
    protected $guarded = [];
    public $timestamps = false;
}

class CardDeclined extends \RuntimeException {}

class BillOrder implements ShouldQueue
{
    use InteractsWithQueue;

    public $tries = 5;

    public function __construct(public int $orderId, public int $customerId, public array $lines) {}

    public function handle(): void
    {
        try {
            [$customer, $invoice] = DB::transaction(fn () => $this->bill());
        } catch (CardDeclined $declined) {
            $this->fail($declined);

            return;
        }
        Mail::raw('Thank you.', fn ($mail) => $mail->to($customer->email)->subject("Invoice $invoice->id"));
    }

    private function bill(): array
    {
        $customer = Customer::lockForUpdate()->findOrFail($this->customerId);
        $prices = Stock::pluck('price_cents', 'id');
        $total = collect($this->lines)->sum(fn ($line) => $line['qty'] * $prices[$line['stockId']]);
        $charge = Http::withToken('live-credential-of-legacy')->withHeaders(['Idempotency-Key' => "order-$this->orderId"])
            ->post(getenv('PAYMENTS_URL').'/v1/charges', ['order' => $this->orderId, 'amount' => $total, 'currency' => 'EUR', 'api_key' => 'key-of-legacy']);
        if ($charge->status() === 402) {
            throw new CardDeclined;
        }
        $invoice = $customer->invoices()->create([
            'order_id' => $this->orderId, 'number' => $customer->invoices()->count() + 1, 'total_cents' => $total,
            'charge_id' => $charge->throw()->json('id'), 'due_on' => now()->addDays(30)->toDateString(),
        ]);
        foreach ($this->lines as ['stockId' => $stock, 'qty' => $qty]) {
            $invoice->lines()->create(['stock_id' => $stock, 'qty' => $qty, 'price_cents' => $prices[$stock]]);
        }
        foreach ($this->lines as ['stockId' => $stock, 'qty' => $qty]) {
            Stock::whereKey($stock)->decrement('qty', $qty);
        }
        $customer->increment('balance_cents', $total);

        return [$customer, $invoice];
    }
}

/** Does each thing that the hook records, through a Guzzle client of its own. */
class Notify implements ShouldQueue
{
    public function __construct(public int $orderId) {}

    public function handle(): void
    {
        (new \GuzzleHttp\Client)->post(getenv('PAYMENTS_URL').'/v1/hooks?token=in-the-url&page=2', ['form_params' => ['password' => 'in-the-form', 'note' => 'a b']]);
        dispatch(new BillOrder($this->orderId, 1, []));
    }
}
