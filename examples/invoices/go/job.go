package main

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/lib/pq"
)

// The route's name, which is also the name that the Laravel job gives to Once.
const route = "invoices"

// ErrPermanent marks a failure that trying again cannot mend.
var ErrPermanent = errors.New("permanent failure")

var client = &http.Client{Timeout: 10 * time.Second}

// Job is one attempt. What a handler does through it is recorded when live, and inert in shadow.
type Job struct {
	Tx *sql.Tx

	ctx               context.Context
	id, kind, attempt string
	calls             []call
	answer            answer
}

type answer struct {
	Error   string `json:"error,omitempty"`
	Effects []any  `json:"effects,omitempty"`
	Changes string `json:"changes,omitempty"`
	Version string `json:"version,omitempty"`
}

type mail struct {
	Type    string `json:"type"`
	To      string `json:"to"`
	Subject string `json:"subject"`
}

type call struct {
	Type    string      `json:"type,omitempty"`
	Method  string      `json:"method"`
	URL     string      `json:"url"`
	Body    string      `json:"body"`
	Key     string      `json:"idempotency_key"`
	Status  int         `json:"status"`
	Headers http.Header `json:"headers,omitempty"`
	Answer  []byte      `json:"answer,omitempty"`
}

func (job *Job) run(db *sql.DB, handler func() error) error {
	if !*shadow {
		return job.runLive(db, handler)
	}
	for {
		// A shadow gives way to other sessions' locks, until Turnout stops waiting for it.
		err := job.runRewound(db, handler)
		var failure *pq.Error
		if !errors.As(err, &failure) || (failure.Code != "55P03" && failure.Code.Class() != "40") {
			return err
		}
		time.Sleep(time.Duration(rand.Intn(100)) * time.Millisecond)
	}
}

func (job *Job) runRewound(db *sql.DB, handler func() error) (err error) {
	job.answer = answer{}
	// The driver begins with READ WRITE, which overrides the session's default for this transaction alone.
	if job.Tx, err = db.BeginTx(job.ctx, nil); err != nil {
		return err
	}
	defer job.Tx.Rollback()
	if _, err = job.Tx.Exec("CALL turnout_rewind($1, $2)", route, job.id); err != nil {
		return err
	}
	changes := func() error { return job.Tx.QueryRow("SELECT turnout_changes()").Scan(&job.answer.Changes) }
	if err = changes(); err != nil || strings.HasPrefix(job.answer.Changes, `{"not_comparable"`) {
		return err
	}
	if err = handler(); err != nil {
		return err
	}
	return changes()
}

// runLive records the attempt, so that a shadow can try out the next release against it.
func (job *Job) runLive(db *sql.DB, handler func() error) (err error) {
	session, err := db.Conn(job.ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	job.record(session, "CALL turnout_attempt($1, $2)", route, job.id)
	defer func() {
		outcome := "success"
		if errors.Is(err, ErrPermanent) {
			outcome = "failed"
		} else if err != nil {
			outcome = "retry"
		}
		calls, _ := json.Marshal(append([]call{}, job.calls...))
		job.record(session, "CALL turnout_finish($1, $2, NULL, NULL)", outcome, string(calls))
	}()

	if job.Tx, err = session.BeginTx(job.ctx, nil); err != nil {
		return err
	}
	defer job.Tx.Rollback()
	// The row that Laravel's Once writes too, so that a job takes effect once, whoever gets it.
	claim, err := job.Tx.Exec(`INSERT INTO processed_messages (message_id, handler) VALUES ($1, $2)
		ON CONFLICT DO NOTHING`, job.id, route+":"+job.kind)
	if err != nil {
		return err
	}
	if fresh, err := claim.RowsAffected(); err != nil || fresh == 0 {
		return err
	}
	if err = handler(); err != nil {
		return err
	}
	return job.Tx.Commit()
}

// record never fails a job, which must also run once capture has been removed.
func (job *Job) record(session *sql.Conn, statement string, values ...any) {
	if _, err := session.ExecContext(context.Background(), statement, values...); err != nil {
		log.Print("Not recorded: ", err)
	}
}

// Key is the idempotency key that Laravel's Once gives for the same purpose.
func (job *Job) Key(purpose string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(route+":"+job.kind+"\n"+job.id+"\n"+purpose)))
}

// Post sends JSON. A shadow sends it to the router, which gives the answer that the live side got.
func (job *Job) Post(url, key, body string) (int, error) {
	target := url
	if *shadow {
		target = *router + "/api/routes/" + route + "/calls"
	}
	request, err := http.NewRequestWithContext(job.ctx, http.MethodPost, target, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", key)
	if *shadow {
		request.Header.Set("Turnout-Url", url)
		request.Header.Set("Turnout-Message-Id", job.id)
		request.Header.Set("Turnout-Attempt", job.attempt)
	}
	made := call{Method: http.MethodPost, URL: url, Body: body, Key: key}
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		made.Status = response.StatusCode
		made.Headers = http.Header{"Content-Type": {response.Header.Get("Content-Type")}}
		made.Answer, err = io.ReadAll(io.LimitReader(response.Body, 256<<10))
	}
	if !*shadow {
		job.calls = append(job.calls, made)
		made.Type, made.Headers, made.Answer = "http", nil, nil
		job.answer.Effects = append(job.answer.Effects, made)
	}
	return made.Status, err
}

// Mail stands in for a mail server: each email of a live job becomes a file in mail/.
func (job *Job) Mail(to, subject string) error {
	job.answer.Effects = append(job.answer.Effects, mail{"mail", to, subject})
	if *shadow {
		return nil
	}
	if err := os.MkdirAll("mail", 0o770); err != nil {
		return err
	}
	text := fmt.Sprintf("To: %s\nSubject: %s\nX-Mailer: Go\n", to, subject)
	return os.WriteFile("mail/"+job.Key("mail")+".eml", []byte(text), 0o660)
}
