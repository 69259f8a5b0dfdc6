-- The first members and their scores in turn, due or not. ARGV: most members, most bytes.
local members = redis.call('ZRANGE', KEYS[1], 0, ARGV[1] - 1, 'WITHSCORES')
return withhold(within(members, ARGV[2], length, 2), 1)
