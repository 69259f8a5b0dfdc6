-- Moves entries that are still unread or abandoned. Deleting them is what keeps the group off them.
-- KEYS: the source, then the destinations, numbered from 0.
-- ARGV: group, after how long an entry is abandoned, the number of each entry's stream as one byte
-- (0 only removes it), the name of the body's field, the ids.
local revised, source, targets = take_revised(), KEYS[1], ARGV[3]
local group = group_named(source, ARGV[1])

local function is_free(id)
  return not group
    or #redis.call('XRANGE', source, id, group['last-delivered-id'], 'COUNT', 1) == 0
    or #redis.call('XPENDING', source, group.name, 'IDLE', ARGV[2], id, id, 1) == 1
end

local function revise(fields, body)
  for name = 1, #fields, 2 do
    if #fields == 2 or fields[name] == ARGV[4] then
      fields[name + 1] = body
      return
    end
  end
end

redis.call('XDEL', source, '0-0')
local results = {}
for i = 1, #targets do
  local target, id = targets:byte(i), ARGV[4 + i]
  local entry = redis.call('XRANGE', source, id, id)[1]
  if not can_hold(KEYS[target + 1], 'stream') then
    results[i] = WRONG_TYPE
  elseif not entry or not is_free(id) then
    results[i] = GONE
  else
    if revised[i] then
      revise(entry[2], revised[i])
    end
    results[i] = target == 0 and DONE or add_entry(KEYS[target + 1], entry[2], 1, #entry[2])
    if results[i] ~= TOO_WIDE then
      redis.call('XACK', source, ARGV[1], id)
      redis.call('XDEL', source, id)
    end
  end
end
return results
