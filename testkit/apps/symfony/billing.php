<?php
// An ordinary handler that reads and changes shared rows. It has no line of Turnout's.

namespace App\Billing;

use Doctrine\DBAL\{Connection, LockMode};
use Doctrine\ORM\{Configuration, EntityManager, Mapping as ORM};
use Symfony\Component\Mailer\MailerInterface;
use Symfony\Component\Messenger\Exception\UnrecoverableMessageHandlingException;
use Symfony\Component\Mime\Email;
use Symfony\Contracts\HttpClient\HttpClientInterface;

#[ORM\Entity, ORM\Table(name: 'customers')]
class Customer
{
    #[ORM\Id, ORM\Column] public int $id;
    #[ORM\Column] public string $email;
    #[ORM\Column] public int $balanceCents;
    #[ORM\Column] public \DateTimeImmutable $updatedAt;
}

#[ORM\Entity, ORM\Table(name: 'stock')]
class Stock
{
    #[ORM\Id, ORM\Column] public int $id;
    #[ORM\Column] public int $qty;
    #[ORM\Column] public int $priceCents;
}

#[ORM\Entity, ORM\Table(name: 'invoices')]
class Invoice
{
    #[ORM\Id, ORM\GeneratedValue, ORM\Column] public int $id;
    #[ORM\Column] public \DateTimeImmutable $createdAt;
    #[ORM\Column(type: 'date_immutable')] public \DateTimeImmutable $dueOn;

    public function __construct(
        #[ORM\ManyToOne] public Customer $customer,
        #[ORM\Column] public int $orderId,
        #[ORM\Column] public int $number,
        #[ORM\Column] public int $totalCents,
        #[ORM\Column] public string $chargeId,
    ) {
        $this->createdAt = new \DateTimeImmutable;
        $this->dueOn = $this->createdAt->modify('+30 days');
    }
}

#[ORM\Entity, ORM\Table(name: 'invoice_lines')]
class InvoiceLine
{
    #[ORM\Id, ORM\GeneratedValue, ORM\Column] public int $id;

    public function __construct(#[ORM\ManyToOne] public Invoice $invoice, #[ORM\Column] public int $stockId, #[ORM\Column] public int $qty, #[ORM\Column] public int $priceCents) {}
}

class BillOrder
{
    public function __construct(public int $orderId, public int $customerId, public array $lines) {}
}

class BillOrderHandler
{
    private Configuration $orm;

    public function __construct(private Connection $database, private HttpClientInterface $http, private MailerInterface $mailer)
    {
        // Stands in for DoctrineBundle, which Debian does not ship.
        $this->orm = \Doctrine\ORM\ORMSetup::createAttributeMetadataConfiguration([], true, getenv('STATE_DIR'));
        $this->orm->setNamingStrategy(new ORM\UnderscoreNamingStrategy(CASE_LOWER, true));
        if (PHP_VERSION_ID >= 80400) {
            $this->orm->enableNativeLazyObjects(true);
        }
    }

    public function __invoke(BillOrder $order): void
    {
        $invoice = (new EntityManager($this->database, $this->orm))->wrapInTransaction(fn ($entities) => $this->bill($entities, $order));
        $this->mailer->send((new Email)->from('shop@example.com')->to($invoice->customer->email)->subject("Invoice $invoice->id")->text('Thank you.'));
    }

    private function bill(EntityManager $entities, BillOrder $order): Invoice
    {
        $customer = $entities->find(Customer::class, $order->customerId, LockMode::PESSIMISTIC_WRITE);
        $prices = $this->database->fetchAllKeyValue('SELECT id, price_cents FROM stock');
        $total = array_sum(array_map(fn ($line) => $line['qty'] * $prices[$line['stockId']], $order->lines));
        $charge = $this->http->request('POST', getenv('PAYMENTS_URL').'/v1/charges', [
            'auth_bearer' => 'live-credential-of-legacy', 'headers' => ['Idempotency-Key' => "order-$order->orderId"],
            'json' => ['order' => $order->orderId, 'amount' => $total, 'currency' => 'EUR', 'api_key' => 'key-of-legacy'],
        ]);
        if ($charge->getStatusCode() === 402) {
            throw new UnrecoverableMessageHandlingException('The card was declined.');
        }
        $number = $entities->getRepository(Invoice::class)->count(['customer' => $customer]) + 1;
        $entities->persist($invoice = new Invoice($customer, $order->orderId, $number, $total, $charge->toArray()['id']));
        foreach ($order->lines as ['stockId' => $stock, 'qty' => $qty]) {
            $entities->persist(new InvoiceLine($invoice, $stock, $qty, $prices[$stock]));
            $entities->find(Stock::class, $stock, LockMode::PESSIMISTIC_WRITE)->qty -= $qty;
        }
        $customer->balanceCents += $total;
        $customer->updatedAt = new \DateTimeImmutable;

        return $invoice;
    }
}
