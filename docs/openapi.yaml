openapi: 3.1.0
info:
  title: Turnout
  version: "1"
  description: The HTTP API of `turnout run`. Null means unknown, never zero. Answers may gain fields.
servers:
  - url: http://127.0.0.1:8480
security: [{bearer: []}, {basic: []}, {}]
paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process lives
      security: []
      responses:
        "200": {description: It does}
  /readyz:
    get:
      operationId: readiness
      summary: Whether every route is consuming, handing over or standing by
      security: []
      responses:
        "200": {description: Each is}
        "503": {description: One is not}
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        "200": {description: The text format, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/status:
    get:
      operationId: status
      summary: What `turnout status --json` prints
      responses:
        "200":
          description: Every route. With the store unreadable, `problem` says why
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/status:
    parameters: [{$ref: "#/components/parameters/route"}]
    get:
      operationId: routeStatus
      summary: The same for one route
      responses:
        "200":
          description: That route alone
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/history:
    parameters: [{$ref: "#/components/parameters/route"}]
    get:
      operationId: history
      summary: The route's last changes, oldest first
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: The changes
          content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/verdict:
    parameters: [{$ref: "#/components/parameters/route"}]
    get:
      operationId: verdict
      summary: The verdict on the present step, for an Argo Rollouts web metric
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: gate
      summary: The verdict as a status code, for a Flagger webhook
      description: It changes nothing, ignores its body, and takes `read_token`.
      parameters:
        - name: expect
          in: query
          description: The verdicts that open the gate, separated by commas
          schema: {type: string, default: pass, examples: ["pass,inconclusive", abort]}
      responses:
        "200": {$ref: "#/components/responses/Verdict"}
        "412": {$ref: "#/components/responses/Verdict"}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/rollback:
    parameters: [{$ref: "#/components/parameters/route"}]
    post:
      operationId: rollback
      summary: Hold the share at 0 until a resume
      description: Needs `token`. It does not wait for the routers. A 503 means that neither the store nor the broker took it.
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {reason: {type: string, description: For the history}}}
      responses:
        "200": {$ref: "#/components/responses/Control"}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/resume:
    parameters: [{$ref: "#/components/parameters/route"}]
    post:
      operationId: resume
      summary: Clear a rollback or a frozen plan
      description: Needs `token`.
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {reason: {type: string, description: For the history}}}
      responses:
        "200": {$ref: "#/components/responses/Control"}
        default: {$ref: "#/components/responses/Refusal"}
  /api/outcomes:
    parameters:
      - {name: queue, in: query, required: true, description: The queue that the jobs came from, schema: {type: string}}
    post:
      operationId: queueOutcomes
      summary: Store a consumer's outcomes under the route and side that have its queue
      description: Needs `token` or `outcomes_token`. 409 unless exactly one side has the queue.
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {type: string, description: "Up to 16 MiB of lines, each as in outcome.schema.json"}
      responses:
        "200":
          description: All are stored
          content: {application/json: {schema: {$ref: "#/components/schemas/Ingested"}}}
        "422":
          description: Some lines were bad, and the rest are stored
          content: {application/json: {schema: {$ref: "#/components/schemas/Ingested"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/{side}/outcomes:
    parameters:
      - {$ref: "#/components/parameters/route"}
      - {name: side, in: path, required: true, schema: {$ref: "#/components/schemas/Side"}}
      - {name: queue, in: query, description: "The queue that the jobs came from, which then decides the side. 409 if it is no side's of this route", schema: {type: string}}
    post:
      operationId: outcomes
      summary: Store a consumer's outcomes
      description: Needs `token` or `outcomes_token`. Sending a line again changes nothing.
      requestBody:
        required: true
        content:
          application/x-ndjson:
            schema: {type: string, description: "Up to 16 MiB of lines, each as in outcome.schema.json"}
      responses:
        "200":
          description: All are stored
          content: {application/json: {schema: {$ref: "#/components/schemas/Ingested"}}}
        "422":
          description: Some lines were bad, and the rest are stored
          content: {application/json: {schema: {$ref: "#/components/schemas/Ingested"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /api/routes/{route}/calls:
    parameters:
      - {$ref: "#/components/parameters/route"}
      - {name: Turnout-Message-Id, in: header, required: true, schema: {type: string}}
      - {name: Turnout-Url, in: header, required: true, description: The service's whole URL, schema: {type: string}}
      - {name: Turnout-Attempt, in: header, description: As in the attempt's outcome, schema: {type: integer, minimum: 1}}
      - {name: Turnout-Authorization, in: header, description: The Authorization header for the service, schema: {type: string}}
    post:
      operationId: calls
      summary: Answer a shadow's HTTP call from the live side's recording
      description: Needs `token` or `outcomes_token`. Use the call's own method, which may be any. Nothing is forwarded.
      requestBody:
        description: The call's own body, up to 256 KiB
        content: {"*/*": {}}
      responses:
        "200":
          description: The recorded status, which may be any, with its headers and body
          headers: {Turnout-Answer: {schema: {const: recorded}}}
        "502":
          description: The live side got no answer, or made no such call
          headers: {Turnout-Answer: {schema: {enum: [no_answer, not_recorded]}}}
        default: {$ref: "#/components/responses/Refusal"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "`admin.token` or one of `admin.tokens`, which may do the same; `read_token` or `outcomes_token`"}
    basic: {type: http, scheme: basic, description: A token as the password of any user name}
  parameters:
    route: {name: route, in: path, required: true, schema: {type: string}}
  responses:
    Refusal:
      description: 400 malformed, 401 no token, 403 not allowed, 404 no such route, 413 too large, 503 try again
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
    Verdict:
      description: The verdict and its checks
      content:
        application/json:
          schema:
            type: object
            required: [route, verdict, versions, judged_at, effective_share, latched, checks, problem]
            properties:
              route: {type: string}
              verdict: {$ref: "#/components/schemas/Verdict"}
              versions: {type: object, additionalProperties: {type: string}, description: The last that each side reported}
              judged_at: {$ref: "#/components/schemas/Time"}
              effective_share: {type: [number, "null"]}
              latched: {type: [boolean, "null"]}
              checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
              problem: {type: [string, "null"], description: Why the store could not be read}
    Control:
      description: It is recorded
      content:
        application/json:
          schema:
            type: object
            required: [route, latched, changed, warning]
            properties:
              route: {type: string}
              latched: {type: boolean}
              changed: {type: boolean, description: False when the route already was as asked}
              warning: {type: [string, "null"]}
  schemas:
    Side: {enum: [legacy, candidate, shadow]}
    Verdict: {enum: [pass, abort, inconclusive]}
    Time: {type: [string, "null"], format: date-time}
    Counts: {type: object, additionalProperties: {type: integer}}
    Check:
      type: object
      required: [name, side, status, observed, limit, unit, detail]
      properties:
        name: {type: string}
        side: {anyOf: [{$ref: "#/components/schemas/Side"}, {type: "null"}]}
        status: {$ref: "#/components/schemas/Verdict"}
        observed: {type: [number, "null"]}
        limit: {type: [number, "null"]}
        unit: {type: string, examples: [fraction, messages, seconds]}
        detail: {type: string}
    Latch:
      type: [object, "null"]
      required: [at, cause, text, evidence, id]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        cause: {enum: [abort, rollback]}
        id: {type: string, description: How the broker's copy names it}
        text: {type: string}
        evidence: {type: array, items: {$ref: "#/components/schemas/Check"}}
    Status:
      type: object
      required: [at, routes, problem]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        routes: {type: object, additionalProperties: {$ref: "#/components/schemas/Route"}}
        problem: {type: [string, "null"]}
    Route:
      type: object
      required: [situation, share, effective_share, reason, mirror, latched, verdict, checks, routers, routed, queues]
      properties:
        situation:
          type: object
          description: The route's state in plain words. Programs should read only `severity`
          required: [severity, headline, problems, traffic, differences, next, actions]
          properties:
            severity: {enum: [ok, waiting, warning, critical]}
            headline: {type: string}
            problems: {type: array, items: {type: string}}
            traffic: {type: string}
            differences: {type: array, items: {type: string}}
            next: {type: string}
            actions: {type: array, items: {type: string}}
        share: {type: number, description: In the file}
        effective_share: {type: [number, "null"], description: The most that any running router gives the candidate}
        reason: {type: string, description: Why the effective share is what it is}
        mirror: {type: number}
        effective_mirror: {type: [number, "null"]}
        latched: {type: [boolean, "null"]}
        latch: {$ref: "#/components/schemas/Latch"}
        freeze: {$ref: "#/components/schemas/Latch", description: An abort that was not rolled back}
        step_since: {$ref: "#/components/schemas/Time"}
        plan:
          type: [object, "null"]
          properties:
            steps: {type: array, items: {type: string}}
            step: {type: string, description: "The current step, or `rolled back`"}
            next: {type: [string, "null"]}
            waits_for: {type: array, items: {type: string}}
            expected_at: {$ref: "#/components/schemas/Time"}
        verdict: {$ref: "#/components/schemas/Verdict"}
        versions: {type: object, additionalProperties: {type: string}, description: The last that each side reported}
        judged_at: {$ref: "#/components/schemas/Time"}
        checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
        warning: {type: [string, "null"], description: "That work waits in the source or in a former candidate, or that legacy has no consumer"}
        reclaim:
          type: [object, "null"]
          properties:
            moved: {type: integer}
            waiting: {type: [integer, "null"]}
            held: {type: [integer, "null"]}
            problem: {type: [string, "null"]}
        routers:
          type: array
          items:
            type: object
            properties:
              id: {type: string, description: "The router's host, and a suffix for its process", examples: [web-1/3fa9c2d0]}
              state: {type: string, examples: [connecting, consuming, handing_over, standing_by, holding, blocked]}
              problem: {type: [string, "null"]}
              share: {type: number}
              effective_share: {type: number}
              breakers: {type: object, additionalProperties: {enum: [closed, open, half_open]}}
        routed: {$ref: "#/components/schemas/Counts", description: "By side, over the store's life"}
        reasons: {$ref: "#/components/schemas/Counts"}
        skipped_copies: {$ref: "#/components/schemas/Counts"}
        parked: {type: [integer, "null"]}
        queues:
          type: object
          description: The `source`, and each side that has a queue
          additionalProperties:
            type: object
            properties:
              name: {type: string}
              ready: {type: [integer, "null"]}
              age_seconds: {type: [integer, "null"]}
    History:
      type: object
      required: [changes]
      properties:
        changes:
          type: array
          items:
            type: object
            required: [at, route, share, mirror, cause, text]
            properties:
              at: {$ref: "#/components/schemas/Time"}
              route: {type: string}
              share: {type: number, description: The effective share from then on}
              mirror: {type: number}
              cause: {type: string, examples: [start, reload, step, abort, rollback, resume]}
              text: {type: string}
              starts_step: {type: boolean}
    Ingested:
      type: object
      required: [accepted, bad, problems]
      properties:
        accepted: {type: integer}
        bad: {type: integer}
        problems: {type: array, items: {type: string}}
