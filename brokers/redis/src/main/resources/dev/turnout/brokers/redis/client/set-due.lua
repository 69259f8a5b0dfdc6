-- A score is a time since the epoch, whose size shows its unit: 1e11 seconds would be the year
-- 5138, and 1e11 milliseconds was 1973. ARGV[1]: the router's time.
local now = now_ms(ARGV[1])
local UNITS = {
  {from = -math.huge, per_ms = 0.001, due = now / 1000},
  {from = 1e11, per_ms = 1, due = now},
  {from = 1e14, per_ms = 1000, due = now * 1000},
}

-- Members of KEYS[1] that are due, and their scores, in turn.
local function due_members(most, most_bytes)
  for _, unit in ipairs(UNITS) do
    local due =
      redis.call('ZRANGEBYSCORE', KEYS[1], unit.from, unit.due, 'WITHSCORES', 'LIMIT', 0, most)
    if #due > 0 then
      return within(due, most_bytes, length, 2)
    end
  end
  return {}
end
