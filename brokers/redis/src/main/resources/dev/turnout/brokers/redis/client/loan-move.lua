-- Moves jobs that no worker holds into the queue of KEYS, or removes them when it has no keys.
-- Further ARGV: their tokens.
redis.call('ZREMRANGEBYRANK', held, 1, 0)
local revised, results = take_revised(), {}
for i = 5, #ARGV do
  local token, result = ARGV[i], GONE
  local due = tonumber(redis.call('ZSCORE', waiting, token) or '')
  local lease = tonumber(redis.call('ZSCORE', held, token) or '')
  local record = (due or (lease and lease <= clock)) and record_of(token)
  if record then
    -- The frameworks' items hold a body, alone or after its field's name.
    local values = record[2][2]
    if revised[i - 4] and #values <= 2 then
      values[#values] = revised[i - 4]
    end
    result = #KEYS == 0 and DONE or add(record[2], due and due > clock and due)
    if result == DONE or type(result) == 'string' then
      forget(token)
    end
  end
  results[#results + 1] = result
end
return results
