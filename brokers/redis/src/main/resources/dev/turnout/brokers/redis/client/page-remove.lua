-- Removes the oldest of each, and gives how many there were. KEYS[2]: Laravel's :notify, if any.
-- ARGV: as for page.lua, the kind of key; then the members.
local removed = 0
for i = 2, #ARGV do
  removed = removed + (ARGV[1] == 'set' and redis.call('ZREM', KEYS[1], ARGV[i])
    or redis.call('LREM', KEYS[1], ARGV[1] == 'left' and -1 or 1, ARGV[i]))
end
if KEYS[2] then
  redis.call('LTRIM', KEYS[2], removed, -1)
end
return removed
