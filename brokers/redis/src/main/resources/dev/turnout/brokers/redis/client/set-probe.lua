-- Due members, the others, and the longest wait in milliseconds. That is -1 when a score is too
-- small to be a time, as where 0 stands for "at once".
local ready, waited, timeless = 0, 0, false
for _, unit in ipairs(UNITS) do
  ready = ready + redis.call('ZCOUNT', KEYS[1], unit.from, unit.due)
  local oldest = tonumber(
    redis.call('ZRANGEBYSCORE', KEYS[1], unit.from, unit.due, 'WITHSCORES', 'LIMIT', 0, 1)[2] or '')
  if oldest then
    timeless = timeless or oldest < 1e9
    waited = math.max(waited, now - oldest / unit.per_ms)
  end
end
return with_loans(ready, redis.call('ZCARD', KEYS[1]) - ready, 0, timeless and -1 or waited)
