// Invoices takes jobs from Turnout over HTTP. Its flags make it a shadow or a candidate.
package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq"
)

var (
	listen = flag.String("listen", "127.0.0.1:8491", "the address to listen on")
	shadow = flag.Bool("shadow", false, "rewind each job, and keep its effects inert")
	router = flag.String("router", "http://127.0.0.1:8480", "the router, which answers a shadow's calls")
)

type server struct {
	db     *sql.DB
	secret []byte
}

func main() {
	flag.Parse()
	secret, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(os.Getenv("JOBS_SECRET"), "whsec_"))
	if err != nil || len(secret) == 0 {
		log.Fatal("Set JOBS_SECRET to the side's secret.")
	}
	database, err := pq.ParseURL(os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal("Set DATABASE_URL to a postgresql:// URL.")
	}
	if *shadow {
		// Should a job end its own transaction, its later writes then fail instead of being real.
		database += " default_transaction_read_only=on"
	}
	db, err := sql.Open("postgres", database)
	if err != nil {
		log.Fatal(err)
	}
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16)
	http.Handle("/jobs", server{db, secret})
	log.Fatal((&http.Server{Addr: *listen, ReadTimeout: time.Minute}).ListenAndServe())
}

func (s server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if *shadow {
		w.Header().Set("Turnout-Shadow", "true")
	}
	if r.Method == http.MethodOptions {
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	job := &Job{ctx: r.Context(), id: attribute(r, "id"), kind: attribute(r, "type"), attempt: r.Header.Get("Turnout-Attempt")}
	if !s.signed(r, job, body) {
		http.Error(w, "The signature is wrong, or is for the other side.", http.StatusUnauthorized)
		return
	}
	var payload struct{ OrderID int64 }
	if job.kind != `App\Jobs\SendInvoice` || json.Unmarshal(body, &payload) != nil {
		http.Error(w, "This is no SendInvoice job.", http.StatusUnprocessableEntity)
		return
	}

	err = job.run(s.db, func() error { return sendInvoice(job, payload.OrderID) })
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		job.answer.Error = err.Error()
		if errors.Is(err, ErrPermanent) {
			w.WriteHeader(http.StatusUnprocessableEntity)
		} else {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}
	job.answer.Version = os.Getenv("VERSION")
	if err := json.NewEncoder(w).Encode(job.answer); err != nil {
		log.Print(err)
	}
}

func attribute(r *http.Request, name string) string {
	value, _ := url.PathUnescape(r.Header.Get("ce-" + name))
	return value
}

// signed works out webhook-id for itself, so that the signature also covers the id, type and side.
func (s server) signed(r *http.Request, job *Job, body []byte) bool {
	id := job.Key("live")
	if *shadow {
		id = job.Key("shadow")
	}
	sent, err := strconv.ParseInt(r.Header.Get("webhook-timestamp"), 10, 64)
	if err != nil || time.Since(time.Unix(sent, 0)).Abs() > 5*time.Minute {
		return false
	}
	mac := hmac.New(sha256.New, s.secret)
	fmt.Fprintf(mac, "%s.%d.%s", id, sent, body)
	want := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	return hmac.Equal([]byte(want), []byte(r.Header.Get("webhook-signature")))
}
