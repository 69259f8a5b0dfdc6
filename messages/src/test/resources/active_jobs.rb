# Worker: sidekiq -r ./active_jobs.rb -q NAME. Producer: ruby active_jobs.rb MODE...
require "active_support"
require "active_job"
require_relative "../../../../testkit/apps/sidekiq/jobs"

ActiveJob::Base.queue_adapter = :sidekiq

class Audit < ActiveJob::Base
  discard_on KeyError

  def perform
    raise KeyError
  end
end

class Ship < ActiveJob::Base
  queue_as ENV.fetch("QUEUE")
  retry_on(IOError, wait: 0, attempts: 3) {}
  discard_on ArgumentError

  def perform(mode)
    Audit.perform_now
    raise IOError if mode == "exhausted" || (mode == "flaky" && executions == 1)
    enqueue if mode == "periodic" && executions == 1
    raise ArgumentError if mode == "discarded"
  end
end

ARGV.each { |mode| Ship.perform_later(mode) } if $PROGRAM_NAME == __FILE__
