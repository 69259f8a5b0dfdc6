package main

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
)

// sendInvoice is the port of App\Jobs\SendInvoice. It has no branch for the shadow.
func sendInvoice(job *Job, order int64) error {
	var customer, product, qty, net int64
	var email string
	err := job.Tx.QueryRow(`SELECT customer_id, product_id, qty, net_cents, email
		FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = $1 FOR UPDATE OF c`,
		order).Scan(&customer, &product, &qty, &net, &email)
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%w: there is no order %d", ErrPermanent, order)
	} else if err != nil {
		return err
	}
	vat := int64(math.Round(float64(net) * 19 / 100))

	charge := fmt.Sprintf(`{"order_id": %d, "cents": %d}`, order, net+vat)
	status, err := job.Post(os.Getenv("PAYMENTS_URL")+"/charges", job.Key("charge"), charge)
	if err != nil {
		return err
	} else if status >= 400 && status != 402 {
		return fmt.Errorf("the payment service answered %d", status)
	}
	paid := status != 402

	if _, err := job.Tx.Exec(`INSERT INTO invoices (order_id, net_cents, vat_cents, paid)
		VALUES ($1, $2, $3, $4)`, order, net, vat, paid); err != nil {
		return err
	}
	subject := fmt.Sprint("Payment failed for order ", order)
	if paid {
		subject = fmt.Sprint("Your invoice for order ", order)
		if _, err := job.Tx.Exec(`UPDATE stock SET qty = qty - $1 WHERE id = $2`, qty, product); err != nil {
			return err
		}
		if _, err := job.Tx.Exec(`UPDATE customers SET spent = spent + $1 WHERE id = $2`, net+vat, customer); err != nil {
			return err
		}
	}
	return job.Mail(email, subject)
}
