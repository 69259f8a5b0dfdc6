-- Deletes entries, and leaves none of them pending. ARGV: the ids.
for _, group in ipairs(groups_of(KEYS[1])) do
  redis.call('XACK', KEYS[1], group.name, unpack(ARGV))
end
return redis.call('XDEL', KEYS[1], unpack(ARGV))
