-- The last id looked at (empty at the end), and the entries that the group has not finished.
-- ARGV: the group (empty for none), the id to go on after, the last id, most entries, most bytes.
local stream = KEYS[1]
local group = group_named(stream, ARGV[1])
local page = redis.call('XRANGE', stream, '(' .. ARGV[2], ARGV[3], 'COUNT', ARGV[4])
page = within(page, ARGV[5], entry_length)
local letters = {}
for _, entry in ipairs(page) do
  local id = entry[1]
  if not group
    or #redis.call('XRANGE', stream, id, group['last-delivered-id'], 'COUNT', 1) == 0
    or #redis.call('XPENDING', stream, group.name, id, id, 1) == 1 then
    letters[#letters + 1] = entry
  end
end
return {#page > 0 and page[#page][1] or '', letters}
