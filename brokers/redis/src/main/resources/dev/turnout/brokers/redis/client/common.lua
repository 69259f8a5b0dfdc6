-- Redis does not undo a script that fails half way. So each one checks the types of its
-- destinations first, and writes to them before it removes anything from the source.
--
-- Once memory is full, Redis refuses a script whose first write could need more. A move frees what
-- it takes, and workers cannot drain the source without it, so it starts with a write that changes
-- nothing. Shadow copies do not, and are refused.

-- What became of each message. A stream answers with the new entry's id instead of DONE.
local DONE, GONE, WRONG_TYPE, TWIN, TOO_WIDE = 1, 0, -1, -2, -3

local function can_hold(key, kind)
  local actual = redis.call('TYPE', key).ok
  return actual == kind or actual == 'none'
end

-- The earlier of the router's clock and the server's, so that no job is early by either.
local function now_ms(router_ms)
  local time = redis.call('TIME')
  return math.min(tonumber(router_ms), time[1] * 1000 + math.floor(time[2] / 1000))
end

-- Takes the bodies that replace those of some messages off the end of ARGV: each after its
-- message's number, and last how many there are.
local function take_revised()
  local revised = {}
  for _ = 1, tonumber(table.remove(ARGV)) do
    local body = table.remove(ARGV)
    revised[tonumber(table.remove(ARGV))] = body
  end
  return revised
end

local function length(text)
  return #text
end

local function entry_length(entry)
  local bytes = 0
  for _, field in ipairs(entry[2]) do
    bytes = bytes + #field
  end
  return bytes
end

-- Cuts a list after the item that reaches the bound, at a multiple of step.
local function within(items, bound, measure, step)
  local room = tonumber(bound)
  for i = 1, #items do
    room = room - measure(items[i])
    if room <= 0 and i % (step or 1) == 0 then
      return {unpack(items, 1, i)}
    end
  end
  return items
end

-- Equals MessageLimits.BODY_BYTES. The router would not read a larger message, so it is not sent there.
-- Every bound on a batch is lower, so only the last message of a batch can be that large.
local LARGEST = 16 * 1024 * 1024

-- Lua can pass on only 8,000 values at once.
local MOST_VALUES = 7900

-- Puts {digest} in the place of the last body if it is too large. `after` values follow that body.
local function withhold(items, after)
  local last = #items - after
  if last > 0 and #items[last] > LARGEST then
    items[last] = {redis.sha1hex(items[last])}
  end
  return items
end

-- The body that was withheld, if it is among these.
local function withheld(bodies, digest)
  for _, body in ipairs(bodies) do
    if #body > LARGEST and redis.sha1hex(body) == digest then
      return body
    end
  end
end

-- Empties those fields of a too large entry that cannot be a key, and marks it with a third part.
-- One with too many fields to move is left whole, since the router must park it.
local function withhold_fields(entry)
  if entry and #entry[2] <= MOST_VALUES and entry_length(entry) > LARGEST then
    for i, field in ipairs(entry[2]) do
      entry[2][i] = #field > 2048 and '' or field
    end
    entry[3] = ''
  end
end

local function entries_within(entries, bound)
  entries = within(entries, bound, entry_length)
  withhold_fields(entries[#entries])
  return entries
end

-- A reply of names and values in turn, as a table.
local function named(reply)
  local values = {}
  for i = 1, #reply, 2 do
    values[reply[i]] = reply[i + 1]
  end
  return values
end

-- Passes the members that are due to `add`, and then removes them.
local function promote(set, score, add)
  local due = redis.call('ZRANGEBYSCORE', set, '-inf', score, 'LIMIT', 0, 1000)
  if #due > 0 then
    redis.call('ZREMRANGEBYRANK', set, 1, 0)
    add(due)
    redis.call('ZREMRANGEBYRANK', set, 0, #due - 1)
  end
end

-- If the set holds an identical member, the two would merge, so this one stays in its source.
local function schedule(set, score, member)
  if not can_hold(set, 'zset') then
    return WRONG_TYPE
  end
  return redis.call('ZADD', set, 'NX', score, member) == 1 and DONE or GONE
end

local function repeated(value, count)
  local values = {}
  for i = 1, count do
    values[i] = value
  end
  return values
end

-- The places in KEYS of a list's lanes, the most urgent first. See ListStructure.CELERY_PRIORITIES.
local function lanes_by_urgency(lanes)
  return lanes == 1 and {1} or {1, 5, 6, 2, 7, 8, 3, 9, 10, 4}
end

-- Up to `count` elements from the end of a list that workers take from, the next one first.
local function front(list, push_left, count)
  if not push_left then
    return redis.call('LRANGE', list, 0, count - 1)
  end
  local elements = redis.call('LRANGE', list, -count, -1)
  local n = #elements
  for i = 1, n / 2 do
    elements[i], elements[n + 1 - i] = elements[n + 1 - i], elements[i]
  end
  return elements
end
