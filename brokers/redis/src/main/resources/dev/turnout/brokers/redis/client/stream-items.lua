-- How the loan scripts use a stream. KEYS: the stream, and Symfony's set of delayed messages.
-- ARGV: the router's time, group, delete after ack, after how long an entry is abandoned.
local stream, group = KEYS[1], ARGV[2]
local can_delay = KEYS[2] ~= nil

local function pop(most, most_bytes, lend)
  promote_symfony()
  local entries = abandoned(stream, group, ARGV[4], most)
  if #entries == 0 then
    local reply =
      redis.call('XREADGROUP', 'GROUP', group, 'turnout', 'COUNT', most, 'STREAMS', stream, '>')
    entries = reply and reply[1] and reply[1][2] or {}
  end
  local ids = {}
  for i, entry in ipairs(entries) do
    lend(1, entry)
    ids[i] = entry[1]
  end
  acknowledge(stream, group, ids, ARGV[3] == '1')
end

-- An entry cannot be put back at the front of a stream.
local function put_back()
  return false
end

local function add(item, due)
  local fields = item[2]
  if not due then
    return can_hold(stream, 'stream') and add_entry(stream, fields, 1, #fields) or WRONG_TYPE
  elseif not can_delay or #fields ~= 2 or fields[1] ~= 'message' then
    return GONE
  end
  -- Symfony reads this set without PHP's serializer.
  return schedule(KEYS[2], due, fields[2]:match('^s:%d+:"(.*)";$') or fields[2])
end
