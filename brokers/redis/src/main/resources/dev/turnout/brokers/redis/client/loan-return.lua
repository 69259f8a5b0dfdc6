-- Gives jobs back unrun, ahead of all others. Further ARGV: their tokens, in order.
-- One that has attempts to remember, or that its queue cannot take back, waits as a due retry.
redis.call('ZREMRANGEBYRANK', held, 1, 0)
local first = tonumber(redis.call('ZRANGE', waiting, 0, 0, 'WITHSCORES')[2] or clock)
for i = #ARGV, 5, -1 do
  local token = ARGV[i]
  local record = redis.call('ZSCORE', held, token) and record_of(token)
  if record and record[1] == 1 and put_back(record[2]) then
    forget(token)
  elseif record then
    redis.call('ZADD', waiting, math.min(first, clock) - 1, token)
    redis.call('HSET', jobs, token, cmsgpack.pack({record[1] - 1, record[2]}))
    redis.call('ZREM', held, token)
  end
end
return 0
