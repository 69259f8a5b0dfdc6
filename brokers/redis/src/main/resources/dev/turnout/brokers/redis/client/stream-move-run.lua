-- Moves a range of entries by id, so the router need not resend them, if nothing else is pending.
-- Gives the new ids with spaces between; or nothing, having changed nothing.
-- KEYS: the source, then the destinations, numbered from 0.
-- ARGV: group, consumer, delete after ack, the number of each entry's stream as one byte, the first
-- id, the last.
local source, group, targets, first, last = KEYS[1], ARGV[1], ARGV[4], ARGV[5], ARGV[6]
for target = 2, #KEYS do
  if not can_hold(KEYS[target], 'stream') then
    return ''
  end
end
local count, lowest, highest, consumers = unpack(redis.call('XPENDING', source, group))
if count ~= #targets or lowest ~= first or highest ~= last or #consumers > 1
  or consumers[1][1] ~= ARGV[2] then
  return ''
end
local entries = redis.call('XRANGE', source, first, last)
if #entries ~= count then
  return ''
end
redis.call('XACK', source, group, '0-0')

local call, ids, added = redis.call, {}, {}
for i = 1, count do
  local entry = entries[i]
  ids[i], added[i] = entry[1], call('XADD', KEYS[targets:byte(i) + 1], '*', unpack(entry[2]))
end
local delete = ARGV[3] == '1'
if delete and #groups_of(source) == 1 and #call('XRANGE', source, '-', first, 'COUNT', 2) == 1 then
  -- The run is the front of the stream, which trimming drops in whole blocks.
  call('XACK', source, group, unpack(ids))
  call('XTRIM', source, 'MINID', last)
  call('XDEL', source, last)
else
  acknowledge(source, group, ids, delete)
end
return table.concat(added, ' ')
