# frozen_string_literal: true

Gem::Specification.new do |gem|
  gem.name = "turnout_outcomes"
  gem.version = "0.1.0"
  gem.summary = "Reports the outcomes of Sidekiq jobs to Turnout"
  gem.authors = ["Turnout"]
  gem.files = ["turnout_outcomes.rb"]
  gem.require_paths = ["."]
  gem.required_ruby_version = ">= 2.7"
  gem.add_dependency "sidekiq", ">= 6"
end
