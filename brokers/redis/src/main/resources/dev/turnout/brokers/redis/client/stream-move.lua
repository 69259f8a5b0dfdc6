-- KEYS: the source, then the destinations, numbered from 0.
-- ARGV: group, consumer, delete after ack, the number of each entry's stream as one byte (0 only
-- acknowledges it); then for each entry its id, how many names and values it has, and those.
-- An entry that was withheld has none.
local source, group, targets = KEYS[1], ARGV[1], ARGV[4]
local usable = {[0] = true}
for target = 1, #KEYS - 1 do
  usable[target] = can_hold(KEYS[target + 1], 'stream')
end
-- Entries are read from the front of this list, so any that is still ours is near the front.
local ours = {}
for _, pending in ipairs(redis.call('XPENDING', source, group, '-', '+', 5000, ARGV[2])) do
  ours[pending[1]] = true
end
redis.call('XACK', source, group, '0-0')

local results, moved, at = {}, {}, 5
for i = 1, #targets do
  local target, id, last = targets:byte(i), ARGV[at], at + 1 + ARGV[at + 1]
  local values, from, to = ARGV, at + 2, last
  if from > to then
    local entry = redis.call('XRANGE', source, id, id)[1]
    values, from, to = entry and entry[2], 1, entry and #entry[2]
  end
  if not usable[target] then
    results[i] = WRONG_TYPE
  elseif not ours[id] or not values then
    results[i] = GONE
  else
    results[i] = target == 0 and DONE or add_entry(KEYS[target + 1], values, from, to)
    if results[i] ~= TOO_WIDE then
      moved[#moved + 1] = id
    end
  end
  at = last + 1
end

acknowledge(source, group, moved, ARGV[3] == '1')
return results
