-- Abandoned entries, or else those that the group has not read. No group is joined or made.
-- KEYS: the stream, and Symfony's set of delayed messages.
-- ARGV: the router's time, group, after how long an entry is abandoned, most entries, most bytes.
local stream = KEYS[1]
promote_symfony()
local group = group_named(stream, ARGV[2])
local entries = group and abandoned(stream, group.name, ARGV[3], ARGV[4]) or {}
if #entries == 0 then
  local last = group and group['last-delivered-id'] or '0-0'
  entries = redis.call('XRANGE', stream, '(' .. last, '+', 'COUNT', ARGV[4])
end
return entries_within(entries, ARGV[5])
