-- Helpers for streams.

-- Adds the entry whose names and values are in a range.
local function add_entry(stream, values, first, last)
  if last - first >= MOST_VALUES then
    return TOO_WIDE
  end
  return redis.call('XADD', stream, '*', unpack(values, first, last))
end

local function groups_of(stream)
  local groups = {}
  if redis.call('EXISTS', stream) == 1 then
    for i, group in ipairs(redis.call('XINFO', 'GROUPS', stream)) do
      groups[i] = named(group)
    end
  end
  return groups
end

local function group_named(stream, name)
  for _, group in ipairs(groups_of(stream)) do
    if group.name == name then
      return group
    end
  end
end

-- Deletes only what no other group may still want.
local function acknowledge(stream, group, ids, delete)
  if #ids > 0 then
    redis.call('XACK', stream, group, unpack(ids))
    if delete and #groups_of(stream) == 1 then
      redis.call('XDEL', stream, unpack(ids))
    end
  end
end

-- Entries that have been pending for too long. Those that no longer exist are let go.
local function abandoned(stream, group, idle_ms, most)
  local entries = {}
  for _, pending in ipairs(redis.call('XPENDING', stream, group, 'IDLE', idle_ms, '-', '+', most)) do
    local entry = redis.call('XRANGE', stream, pending[1], pending[1])[1]
    if entry then
      entries[#entries + 1] = entry
    else
      redis.call('XACK', stream, group, pending[1])
    end
  end
  return entries
end

-- KEYS: the stream, and Symfony's set of delayed messages if any. ARGV[1]: the router's time.
local function promote_symfony()
  if KEYS[2] then
    promote(KEYS[2], now_ms(ARGV[1]), function(messages)
      for _, message in ipairs(messages) do
        redis.call('XADD', KEYS[1], '*', 'message', message)
      end
    end)
  end
end
