-- Enqueues a queue's scheduled jobs that Sidekiq has left overdue. Returns the rank to resume from.
-- KEYS: the queue, `schedule`. ARGV: the router's time, the queue's name, seconds overdue, a rank.
local PAGE = 1000
local latest = now_ms(ARGV[1]) / 1000 - ARGV[3]
local late = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', latest, 'LIMIT', ARGV[4], PAGE)
local others = 0
for _, member in ipairs(late) do
  local is_json, job = pcall(cjson.decode, member)
  if is_json and type(job) == 'table' and job.queue == ARGV[2] then
    redis.call('LPUSH', KEYS[1], member)
    redis.call('ZREM', KEYS[2], member)
  else
    others = others + 1
  end
end
return #late == PAGE and ARGV[4] + others or -1
