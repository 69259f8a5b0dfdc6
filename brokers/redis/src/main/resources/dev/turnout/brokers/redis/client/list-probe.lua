-- Ready, delayed and held jobs.
-- KEYS: the lanes, then on Laravel :notify, :delayed and :reserved. ARGV: the router's time, lanes.
local lanes = tonumber(ARGV[2])
local counts = {0, 0, 0}
for lane = 1, lanes do
  counts[1] = counts[1] + redis.call('LLEN', KEYS[lane])
end
local second = math.floor(now_ms(ARGV[1]) / 1000)
for set = lanes + 2, #KEYS do
  local due = redis.call('ZCOUNT', KEYS[set], '-inf', second)
  counts[1] = counts[1] + due
  counts[set - lanes] = redis.call('ZCARD', KEYS[set]) - due
end
return with_loans(counts[1], counts[2], counts[3], counts[1] == 0 and 0 or -1)
