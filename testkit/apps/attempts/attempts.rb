require_relative "../../../integrations/sidekiq/turnout_outcomes"
require "sidekiq/job_retry"
Sidekiq.logger = Logger.new($stderr)

# Stands in for Sidekiq's retry step, which the hook wraps.
step = Class.new do
  prepend TurnoutOutcomes::Recorder
  def global(*) = yield
end.new
count, pause_ms, effect_bytes = ARGV.map(&:to_i)
spent = count.times.sum do |number|
  started = TurnoutOutcomes.clocks.first
  step.global(%({"jid":"m#{number}","class":"charge"}), "orders") { TurnoutOutcomes.effect("mail", text: "x" * effect_bytes) }
  (TurnoutOutcomes.clocks.first - started).tap { sleep pause_ms / 1000.0 }
end
puts spent / count
sleep if ARGV[3] == "IDLE"
