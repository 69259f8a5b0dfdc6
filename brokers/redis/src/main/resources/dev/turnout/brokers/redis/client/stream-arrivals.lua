-- The next cursor, how many entries were added since the last, some of them, and any doubt.
-- A cursor is the last id and the count of entries ever added, which Redis keeps from 7.0.
-- ARGV: the cursor, most bytes.
local stream, READABLE = KEYS[1], 1000
local last, added = '0-0', 0
if redis.call('EXISTS', stream) == 1 then
  local info = named(redis.call('XINFO', 'STREAM', stream))
  last, added = info['last-generated-id'], info['entries-added'] or -1
end
local cursor = string.format('%s %d', last, added)
local last_before, added_before = ARGV[1]:match('^(%d+-%d+) (-?%d+)$')
if not last_before then
  return {cursor, 0, {}, ''}
end
added_before = tonumber(added_before)

local entries = redis.call('XRANGE', stream, '(' .. last_before, '+', 'COUNT', READABLE)
local count, doubt = #entries, ''
if added >= 0 and added_before >= 0 and added - added_before >= count then
  count = added - added_before
elseif added >= 0 and added_before >= 0 then
  doubt = 'the stream was deleted between two readings'
elseif count == READABLE or (last ~= last_before and (count == 0 or entries[count][1] ~= last)) then
  doubt = 'Redis before 7.0 keeps no count of added entries, and not all could be read'
end
return {cursor, count, entries_within(entries, ARGV[2]), doubt}
