-- Leases the next jobs to a worker. Returns whether the queue has a shadow mark, and each job's
-- token, attempt and item. KEYS: the mark's key follows the queue's own.
-- Further ARGV: most jobs, most bytes, the lease, the start of the new tokens.
local marked = redis.call('EXISTS', table.remove(KEYS))
local most, lent = tonumber(ARGV[5]), {}
local function lend(attempt, item)
  local token = string.format('%s%04d', ARGV[8], #lent)
  redis.call('HSET', jobs, token, cmsgpack.pack({attempt, item}))
  redis.call('ZADD', held, after(ARGV[7]), token)
  lent[#lent + 1] = {token, attempt, item}
end

redis.call('ZREMRANGEBYRANK', held, 1, 0)
for _, job in ipairs(returned(clock, most, ARGV[6])) do
  lend(job[2] + 1, job[3])
  forget(job[1])
end
if #lent == 0 then
  pop(most, ARGV[6], lend)
end
return {marked, lent}
