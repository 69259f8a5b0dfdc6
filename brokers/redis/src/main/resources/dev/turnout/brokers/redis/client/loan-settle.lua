-- Further ARGV: tokens, each followed by the delay before its retry, or by nothing to finish it.
for i = 5, #ARGV, 2 do
  local token, delay = ARGV[i], ARGV[i + 1]
  if redis.call('ZREM', held, token) == 1 then
    if delay == '' then
      redis.call('HDEL', jobs, token)
    else
      redis.call('ZADD', waiting, after(delay), token)
    end
  end
end
return 0
