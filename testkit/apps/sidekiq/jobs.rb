# Worker: sidekiq -r ./jobs.rb -q NAME. Producer: ruby jobs.rb ID:MODE...
require "sidekiq"
ENV["HOOK"] == "package" ? require("turnout_outcomes") : require_relative("../../../integrations/sidekiq/turnout_outcomes")
OLD_SIDEKIQ = Sidekiq::VERSION.to_i < 7
Redis.silence_deprecations = true if OLD_SIDEKIQ

if Sidekiq.server?
  # Retries are due at once and are looked for often, without Sidekiq's random waits.
  # Newer versions add up to ten seconds an attempt to the delay.
  Sidekiq::JobRetry.prepend(Module.new { define_method(:delay_for) { |*| OLD_SIDEKIQ ? 0 : [:default, -3600] } })
  require "sidekiq/scheduled"
  Sidekiq::Scheduled::Poller.prepend(Module.new { %i[initial_wait wait].each { |name| define_method(name) { sleep 0.1 } } })
end

class ChargeOrder
  include Sidekiq::Worker
  sidekiq_options queue: ENV.fetch("QUEUE"), retry: 2

  def perform(order_id, mode)
    TurnoutOutcomes.effect("charge", idempotency_key: order_id)
    raise IOError, "gateway said 503" if mode == "flaky" && Sidekiq.redis { |redis| redis.incr("tries:#{jid}") } == 1
    raise ArgumentError, "card declined for order #{order_id}" if %w[broken fail].include?(mode)
  end
end

if $PROGRAM_NAME == __FILE__
  ARGV.map { |spec| spec.split(":") }.each do |order, mode|
    job = {"class" => ChargeOrder, "args" => [order.to_i, mode]}
    job["retry"] = false if mode == "fail"
    job.merge!("class" => "Removed", "queue" => ENV.fetch("QUEUE"), "retry" => 0) if mode == "unknown"
    Sidekiq::Client.push(job)
  end
end
