-- Further ARGV: tokens, each followed by the delay before its retry, or by nothing to finish it,
-- and then by whether it is given back unrun.
for i = 5, #ARGV, 3 do
  local token, delay = ARGV[i], ARGV[i + 1]
  if redis.call('ZREM', held, token) == 1 then
    if delay == '' then
      redis.call('HDEL', jobs, token)
    else
      redis.call('ZADD', waiting, after(delay), token)
      local record = ARGV[i + 2] == '1' and record_of(token)
      if record then
        redis.call('HSET', jobs, token, cmsgpack.pack({record[1] - 1, record[2]}))
      end
    end
  end
end
return 0
