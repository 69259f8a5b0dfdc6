-- The jobs that Turnout's workers have taken from a queue, in the last three KEYS. Each is stored
-- as {attempts, item} under a token, which is in one of two sets: held until a lease ends, or
-- waiting until a retry is due. Both times are the server's, in milliseconds.
--
-- An item is {tag, values}: a lane and a body, a score and a member, or an id and fields.
local waiting = table.remove(KEYS)
local held = table.remove(KEYS)
local jobs = table.remove(KEYS)
local clock = now_ms(math.huge)

-- The clock is rounded down, and nothing may end early.
local function after(milliseconds)
  return clock + milliseconds + 1
end

local function record_of(token)
  local packed = redis.call('HGET', jobs, token)
  return packed and cmsgpack.unpack(packed)
end

local function forget(token)
  redis.call('ZREM', held, token)
  redis.call('ZREM', waiting, token)
  redis.call('HDEL', jobs, token)
end

-- Tokens and items of expired leases, and then of retries that are due by `latest`.
local function returned(latest, most, most_bytes)
  local found, room = {}, tonumber(most_bytes)
  for _, range in ipairs({{held, clock}, {waiting, latest}}) do
    for _, token in ipairs(redis.call('ZRANGEBYSCORE', range[1], '-inf', range[2], 'LIMIT', 0, most)) do
      if #found == tonumber(most) or room <= 0 then
        return found
      end
      local record = record_of(token)
      if record then
        found[#found + 1] = {token, record[1], record[2]}
        room = room - entry_length(record[2])
      else
        forget(token)
      end
    end
  end
  return found
end

-- A probe's answer: the queue's own counts and longest wait (-1 when unknown), with these jobs.
local function with_loans(ready, delayed, in_flight, waited)
  local counts, free = {[held] = in_flight, [waiting] = delayed}, 0
  for set, count in pairs(counts) do
    local due = redis.call('ZCOUNT', set, '-inf', clock)
    counts[set], free = count + redis.call('ZCARD', set) - due, free + due
    if due > 0 and waited >= 0 then
      waited = math.max(waited, clock - redis.call('ZRANGE', set, 0, 0, 'WITHSCORES')[2])
    end
  end
  return {ready < 0 and ready or ready + free, counts[waiting], counts[held], waited}
end
