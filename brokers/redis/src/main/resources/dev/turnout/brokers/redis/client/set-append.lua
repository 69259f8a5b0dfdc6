-- ARGV: scores and members in turn.
if not can_hold(KEYS[1], 'zset') then
  return repeated(WRONG_TYPE, #ARGV / 2)
end
local results = {}
for i = 1, #ARGV, 2 do
  local added = redis.call('ZADD', KEYS[1], 'NX', ARGV[i], ARGV[i + 1]) == 1
  results[#results + 1] = added and DONE or TWIN
end
return results
