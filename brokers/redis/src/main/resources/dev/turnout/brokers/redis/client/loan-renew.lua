-- Extends leases, and gives the tokens that are no longer held. Further ARGV: the lease, tokens.
redis.call('ZREMRANGEBYRANK', held, 1, 0)
local lost = {}
for i = 6, #ARGV do
  if redis.call('ZSCORE', held, ARGV[i]) then
    redis.call('ZADD', held, after(ARGV[5]), ARGV[i])
  else
    lost[#lost + 1] = ARGV[i]
  end
end
return lost
