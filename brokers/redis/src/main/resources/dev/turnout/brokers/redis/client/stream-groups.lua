-- The stream's length, then each group's name and last delivered id.
local reply = {redis.call('XLEN', KEYS[1])}
for _, group in ipairs(groups_of(KEYS[1])) do
  reply[#reply + 1] = group.name
  reply[#reply + 1] = group['last-delivered-id']
end
return reply
