# frozen_string_literal: true

# Records the outcome of every attempt at a job, for Turnout. Put this file in config/initializers/,
# or require it. Lines go to $TURNOUT_OUTCOMES/QUEUE/DATE.jsonl.
require "fileutils"
require "json"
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
      super.tap { TurnoutOutcomes.record(json, queue, started, "success", nil) }
    rescue Sidekiq::JobRetry::Handled => e
      TurnoutOutcomes.record(json, queue, started, Thread.current[:turnout_died] ? "failed" : "retry", e)
      raise
    rescue Sidekiq::Shutdown => e # the job goes back to its queue, and repeats its effects
      TurnoutOutcomes.record(json, queue, started, "retry", e)
      raise
    ensure
      Thread.current.thread_variable_set(:turnout_effects, nil)
    end
  end

  class << self
    # Notes an email, webhook or follow-up job that the running attempt has just sent. It counts even
    # if the attempt then fails. Effects with one idempotency_key count once.
    def effect(type, fields = {})
      effects&.push(JSON.parse(JSON.generate(fields)).merge("type" => type.to_s))
    rescue StandardError # a value that JSON cannot hold must not fail the job
      effects&.push({"type" => type.to_s})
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
      append(queue, {
        message_id: job["jid"],
        job_type: job["wrapped"] || job["class"],
        attempt: job["retry_count"] ? job["retry_count"] + 2 : 1,
        attempt_nonce: SecureRandom.hex(8), # two deliveries of one message can agree in everything else
        trace_id: job["traceparent"].to_s.split("-")[1],
        outcome: outcome,
        error_type: error&.class&.name,
        time: Time.now.utc.iso8601(3),
        duration_ms: duration_ms,
        cpu_ms: cpu_ms,
        **optional.reject { |_, value| value.empty? }
      })
    rescue StandardError => e # a full disk must not fail a job
      Sidekiq.logger.warn("Turnout outcomes are not being recorded: #{e.message}") unless @warned
      @warned = true
    end

    private

    def effects
      Thread.current.thread_variable_get(:turnout_effects)
    end

    def append(queue, record)
      root = ENV["TURNOUT_OUTCOMES"].to_s
      folder = File.join(root.empty? ? "log/turnout" : root, queue.to_s.gsub(/[^\w.-]/, "_"))
      FileUtils.mkdir_p(folder)
      # One write in append mode, so that workers can share the file.
      File.write(File.join(folder, Time.now.utc.strftime("%F.jsonl")), "#{JSON.generate(record)}\n", mode: "a")
    end
  end
end

Sidekiq.configure_server do |config|
  require "sidekiq/job_retry"
  Sidekiq::JobRetry.prepend(TurnoutOutcomes::Recorder)
  config.death_handlers << ->(_job, _error) { Thread.current[:turnout_died] = true }
end
