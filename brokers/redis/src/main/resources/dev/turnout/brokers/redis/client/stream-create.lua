-- Creates a group, unless a worker or another router just has. ARGV: its name, where it starts.
if group_named(KEYS[1], ARGV[1]) then
  return 0
end
return redis.call('XGROUP', 'CREATE', KEYS[1], ARGV[1], ARGV[2], 'MKSTREAM')
