-- Members and their scores in turn, from a list or a sorted set, the oldest first.
-- ARGV: "left" or "right" for where a list is pushed or else "set", how many to skip, most, most bytes.
local key, from, to = KEYS[1], tonumber(ARGV[2]), ARGV[2] + ARGV[3] - 1
if ARGV[1] == 'set' then
  return within(redis.call('ZRANGE', key, from, to, 'WITHSCORES'), ARGV[4], length, 2)
end
local left = ARGV[1] == 'left'
local elements = redis.call('LRANGE', key, left and -to - 1 or from, left and -from - 1 or to)
local page = {}
for i = 1, #elements do
  page[2 * i - 1], page[2 * i] = elements[left and #elements + 1 - i or i], ''
end
return within(page, ARGV[4], length, 2)
