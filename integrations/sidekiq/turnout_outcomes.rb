# frozen_string_literal: true

# Records the outcome of every attempt at a job, for Turnout. TURNOUT_OUTCOMES is the router's URL,
# or a folder. This is one file, so that it can also be copied to config/initializers/.
require "fileutils"
require "json"
require "net/http"
require "securerandom"
require "sidekiq"
require "time"

module TurnoutOutcomes
  # Wraps Sidekiq's retry step. A middleware runs inside that step, so it cannot tell a retry from
  # the last failure, and never sees a job whose class does not load.
  module Recorder
    def global(json, queue)
      Thread.current[:turnout_died] = false
      Thread.current.thread_variable_set(:turnout_effects, [])
      started = TurnoutOutcomes.clocks
      active_job = ActiveJobRun.current = ActiveJobRun.of(json)
      super.tap { TurnoutOutcomes.record(json, queue, started, active_job&.outcome || "success", active_job&.error) }
    rescue Sidekiq::JobRetry::Handled => e
      TurnoutOutcomes.record(json, queue, started, Thread.current[:turnout_died] ? "failed" : "retry", e)
      raise
    rescue Sidekiq::Shutdown => e # the job goes back to its queue, and repeats its effects
      TurnoutOutcomes.record(json, queue, started, "retry", e)
      raise
    ensure
      Thread.current.thread_variable_set(:turnout_effects, nil)
      ActiveJobRun.current = nil
    end
  end

  # One attempt at an Active Job. Its retry_on and discard_on rescue the error, so Sidekiq sees a
  # success, and a retry is a new Sidekiq job.
  class ActiveJobRun
    OUTCOMES = {"enqueue_retry.active_job" => "retry", "retry_stopped.active_job" => "failed", "discard.active_job" => "failed"}.freeze
    LOCK = Mutex.new

    class << self
      def current
        Thread.current.thread_variable_get(:turnout_active_job)
      end

      def current=(run)
        Thread.current.thread_variable_set(:turnout_active_job, run)
      end

      # Nil for any other job.
      def of(json)
        return unless defined?(ActiveSupport::Notifications) && json.include?('"wrapped"')

        subscribe
        job = JSON.parse(json)
        job_id = data(job)["job_id"]
        new(job_id, TurnoutOutcomes.origin(job).first, TurnoutOutcomes.attempt(job)) if job_id
      rescue JSON::ParserError
        nil
      end

      # What Active Job keeps in a Sidekiq job; empty for any other.
      def data(job)
        first = Array(job["args"]).first
        job["wrapped"] && first.is_a?(Hash) ? first : {}
      end

      # Active Support calls this before the event's work, and so before a retry is enqueued.
      def start(event, _id, details)
        current&.ending(details[:job], OUTCOMES[event], details[:error])
      end

      def finish(*); end

      private

      def subscribe
        LOCK.synchronize do
          @subscribe ||= OUTCOMES.keys.map { |event| ActiveSupport::Notifications.subscribe(event, self) }
        end
      end
    end

    attr_reader :job_id, :message_id, :attempt, :outcome, :error

    def initialize(job_id, message_id, attempt)
      @job_id = job_id
      @message_id = message_id
      @attempt = attempt
    end

    # A job that this one runs with perform_now has an ending of its own.
    def ending(job, outcome, error)
      @outcome, @error = outcome, error if job.job_id == job_id
    end
  end

  # A client middleware, which makes an Active Job's retry a further attempt at the same message. A
  # job that enqueues itself for more work stays a new message, or a worker would skip it as done.
  class RetryId
    def call(_job_class, job, *)
      run = ActiveJobRun.current
      if run&.outcome == "retry" && ActiveJobRun.data(job)["job_id"] == run.job_id
        job.update("turnout_id" => run.message_id, "turnout_attempts" => run.attempt)
      end
      yield
    end
  end

  # Appends lines to FOLDER/QUEUE/DATE.jsonl, and deletes the old days' files.
  class Folder
    def initialize(root)
      @root = root
      @cleaned = {}
    end

    def add(queue, line)
      folder = File.join(@root, queue.gsub(/[^\w.-]/, "_"))
      today = Time.now.utc.strftime("%F")
      make_private_folder(folder)
      # One write in append mode, so that workers can share the file.
      File.write(File.join(folder, "#{today}.jsonl"), line, mode: "a", perm: 0o660)
      return if @cleaned[folder] == today

      @cleaned[folder] = today
      delete_old_files(folder)
    end

    private

    # Given a mode, FileUtils.mkdir_p would override a stricter umask.
    def make_private_folder(folder)
      return if File.directory?(folder)

      make_private_folder(File.dirname(folder))
      Dir.mkdir(folder, 0o770)
    rescue Errno::EEXIST # another worker was first
      nil
    end

    def delete_old_files(folder)
      days = (TurnoutOutcomes.variable("TURNOUT_KEEP_OUTCOMES") || "30d")[/\A([1-9]\d{0,3})d\z/, 1]
      return Sidekiq.logger.warn("Turnout deletes no old outcome files: TURNOUT_KEEP_OUTCOMES must be from 1d to 9999d") unless days

      first_kept = (Time.now.utc - 86_400 * days.to_i).strftime("%F")
      old = Dir.children(folder).grep(/\A\d{4}-\d\d-\d\d\.jsonl\z/).select { |name| name < first_kept }
      FileUtils.rm_f(old.map { |name| File.join(folder, name) })
    end
  end

  # Posts lines to the router in batches, from a thread of its own. A batch is sent until the router
  # confirms it, which is safe because the router counts equal lines once.
  class Poster
    MOST_BYTES = 16 << 20
    BATCH_BYTES = 256 << 10
    POST_EVERY_S = 1
    TIMEOUT_S = 10
    CLOSE_WITHIN_S = 2
    # The router has read the request, and would answer a repeat in the same way.
    REFUSALS = %w[409 413 422].freeze

    def initialize(url, token, ca)
      unless url.match?(%r{\Ahttps?://[^@?#\s]+\z}) && !token.to_s.match?(/[^ -~]/)
        raise ArgumentError, "TURNOUT_OUTCOMES must be http://HOST:PORT or https://HOST:PORT, and its token one line of ASCII"
      end

      url = url.chomp("/")
      @endpoint = URI(url.end_with?("/outcomes") ? url : "#{url}/api/outcomes")
      @headers = {"Content-Type" => "application/x-ndjson", "Authorization" => token && "Bearer #{token}"}.compact
      @options = {use_ssl: @endpoint.scheme == "https", ca_file: ca, open_timeout: TIMEOUT_S, read_timeout: TIMEOUT_S, write_timeout: TIMEOUT_S}
      @lines = {}
      @held_bytes = 0
      @closed = false
      @lock = Mutex.new
      @wake = ConditionVariable.new
      @sender = Thread.new { send_until_closed }
      at_exit { close }
    end

    # A line that does not fit is dropped, so that what is kept has no gaps.
    def add(queue, line)
      @lock.synchronize do
        return TurnoutOutcomes.warn_once(:full, "the buffer for the router is full, so lines are dropped") if @held_bytes + line.bytesize > MOST_BYTES

        (@lines[queue] ||= []) << line
        @held_bytes += line.bytesize
      end
    end

    private

    def close
      return unless @sender.alive? # as in a child that a job has forked

      @lock.synchronize do
        @closed = true
        @wake.signal
      end
      @sender.join(CLOSE_WITHIN_S)
      TurnoutOutcomes.warn_once(:exit, "the router has not confirmed the last lines") if @held_bytes.positive?
    end

    def send_until_closed
      until @closed
        answered = post_all
        @lock.synchronize { @wake.wait(@lock, POST_EVERY_S) unless @closed || (answered && @held_bytes >= BATCH_BYTES) }
      end
      nil while @held_bytes.positive? && post_all
    end

    # Sends one batch of each queue. False if one must be sent again.
    def post_all
      @lock.synchronize { @lines.keys }.all? do |queue|
        bytes = 0
        batch = @lock.synchronize { @lines[queue].take_while { |line| bytes < BATCH_BYTES && bytes += line.bytesize } }
        next false unless post(queue, batch.join)

        @lock.synchronize do
          @lines[queue].shift(batch.size)
          @lines.delete(queue) if @lines[queue].empty?
          @held_bytes -= bytes
        end
      end
    end

    def post(queue, body)
      query = "?#{URI.encode_www_form(queue: queue)}"
      answer = Net::HTTP.start(@endpoint.hostname, @endpoint.port, nil, @options) { |http| http.post(@endpoint.path + query, body, @headers) }
      return true if answer.code == "200"

      TurnoutOutcomes.warn_once([queue, answer.code], "#{@endpoint}#{query}: #{answer.code} #{answer.body.to_s.b.split.join(" ")[0, 300]}")
      REFUSALS.include?(answer.code)
    rescue StandardError => e
      TurnoutOutcomes.warn_once(:unreachable, "#{@endpoint}: #{e.message}")
      false
    end
  end

  @warned = {}
  @sinks = {}
  @lock = Mutex.new

  class << self
    # Notes an email, webhook or follow-up job that the running attempt has just sent. It counts even
    # if the attempt then fails. Effects with one idempotency_key count once.
    def effect(type, fields = {})
      effects&.push(JSON.parse(JSON.generate(fields)).merge("type" => type.to_s))
    rescue StandardError # a value that JSON cannot hold must not fail the job
      effects&.push({"type" => type.to_s})
    end

    # The message's id, and its attempts as earlier Sidekiq jobs. An Active Job that succeeded and
    # enqueued itself again keeps its job_id, but is a new message.
    def origin(job)
      return [job["turnout_id"], job["turnout_attempts"].to_i] if job["turnout_id"]

      active = ActiveJobRun.data(job)
      runs = active["executions"].to_i
      only_failed = active["exception_executions"].to_h.values.sum >= runs
      active["job_id"] && only_failed ? [active["job_id"], runs] : [job["jid"], 0]
    end

    def attempt(job)
      (job["retry_count"] ? job["retry_count"] + 2 : 1) + origin(job).last
    end

    def clocks
      [Process::CLOCK_MONOTONIC, Process::CLOCK_THREAD_CPUTIME_ID].map { |clock| Process.clock_gettime(clock, :float_millisecond) }
    end

    def record(json, queue, started, outcome, error)
      duration_ms, cpu_ms = clocks.zip(started).map { |now, before| (now - before).round(3) }
      job = JSON.parse(json)
      error = error.cause while error.is_a?(Sidekiq::JobRetry::Handled)
      optional = {version: ENV["TURNOUT_VERSION"].to_s.strip, effects: effects.to_a}
      # Shows Turnout a worker that reads the shadow's queue, and so does everything twice.
      optional[:live_queue] = queue.to_s unless ENV["TURNOUT_INERT"] == "true"
      line = JSON.generate({
        message_id: origin(job).first,
        job_type: job["wrapped"] || job["class"],
        attempt: attempt(job),
        attempt_nonce: SecureRandom.hex(8), # two deliveries of one message can agree in everything else
        trace_id: job["traceparent"].to_s.split("-")[1],
        outcome: outcome,
        error_type: error&.class&.name,
        time: Time.now.utc.iso8601(3),
        duration_ms: duration_ms,
        cpu_ms: cpu_ms,
        **optional.reject { |_, value| value.empty? }
      })
      sink.add(queue.to_s, "#{line}\n")
    rescue StandardError => e # a full disk must not fail a job
      warn_once(:exception, e.message)
    end

    def warn_once(kind, problem)
      Sidekiq.logger.warn("Turnout outcomes are not being recorded: #{problem}") unless @warned[kind]
      @warned[kind] = true
    end

    # Nil when it is blank.
    def variable(name)
      ENV[name].to_s.strip.then { |value| value unless value.empty? }
    end

    private

    def effects
      Thread.current.thread_variable_get(:turnout_effects)
    end

    # One for each process, since a thread does not survive a fork.
    def sink
      @lock.synchronize do
        @sinks[Process.pid] ||= begin
          place = variable("TURNOUT_OUTCOMES") || "log/turnout"
          place.include?("://") ? Poster.new(place, variable("TURNOUT_OUTCOMES_TOKEN"), variable("TURNOUT_OUTCOMES_CA")) : Folder.new(place)
        end
      end
    end
  end
end

Sidekiq.configure_server do |config|
  require "sidekiq/job_retry"
  Sidekiq::JobRetry.prepend(TurnoutOutcomes::Recorder)
  config.client_middleware { |chain| chain.add(TurnoutOutcomes::RetryId) }
  config.death_handlers << ->(_job, _error) { Thread.current[:turnout_died] = true }
end
